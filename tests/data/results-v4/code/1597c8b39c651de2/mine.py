from satcurl.encodings import rowcol


def encode(f, reach):
    return rowcol.encode(f, reach)
