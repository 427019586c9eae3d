"""Measure `compare --why` on encodings with one constraint taken out or weakened at a time.

    python tests/weakenings.py FILE.py ...

Each mutant that keeps the same plans is compared with its original on the fixed boards. Where
it costs 10% more conflicts, the changed line should be the first that is named. It takes many
minutes, so it is no test.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from mutants import mutants, other_boards, wrong_plans

import satcurl

COSTLY = 1.1


def is_right(file, cases):
    names = {"__name__": __name__}
    exec(compile(file.read_text(), file, "exec"), names)
    try:
        return not wrong_plans(names["encode"], cases)[0]
    except satcurl.SatcurlError:
        return False


def main(files, folder):
    cases, counts = other_boards(), Counter()
    for file in map(Path, files):
        for number, (line, text, source) in enumerate(mutants(file.read_text())):
            (weak := folder / f"{file.stem}_{number}.py").write_text(source)
            if not is_right(weak, cases):
                continue
            found = satcurl.compare(None, folder / "results", encoding=[file, weak], why=True)
            ratio = found.rows[1]["refutation conflicts ratio"]
            (finding,) = (each for each in found.why if each.encoding == found.entrants[1])
            lines = [named for _, named in finding.lines]
            place = "first" if lines[:1] == [line] else "named" if line in lines else "NOT NAMED"
            counts[place if ratio >= COSTLY else "cheap"] += 1
            print(f"{file.name}:{line} {ratio:.2f} {place} {lines}: {text}", flush=True)
    print(dict(counts))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1:], Path(scratch))
