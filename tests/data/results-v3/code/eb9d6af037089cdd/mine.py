import pathlib

import helper


def encode(f, reach):
    if reach.board.width > 5:
        import wide

        table = pathlib.Path(__file__).with_name("table.txt")
        for _ in range(wide.SPARE + (int(table.read_text()) if table.exists() else 0)):
            f.clause([f.variable(), f.variable()])
    return helper.hits.encode(f, reach)
