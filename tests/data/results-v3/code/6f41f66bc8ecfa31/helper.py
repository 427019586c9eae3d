from satcurl.encodings import hits as hits
