import satcurl.encodings.hits as hits


def cell(f, reach):
    return hits.encode(f, reach)


encode = cell
