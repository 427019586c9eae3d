"""Write DIR/report/index.html, one self-contained page, with its figures as PDF and SVG and its
tables as CSV and LaTeX beside it. It works on an unfinished study. Several folders give one report,
which needs -o. The exit code is 1 if an answer is wrong, entrants disagree or a board file is
missing."""

import argparse
from pathlib import Path

from satcurl.api.report import report
from satcurl.cli import options

EXAMPLES = [
    "satcurl report results --baseline rowcol --scatter hits rowcol --clock cpu -o paper/encodings",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", type=Path, nargs="+", metavar="DIR", help="folders that bench or compare wrote"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FOLDER", help="where the report goes (DIR/report)"
    )
    parser.add_argument(
        "--baseline", metavar="ENTRANT", help="compare every entrant with this one (the first)"
    )
    for flag, what in (
        ("--exclude", "leave one out, such as an earlier version of an encoding; may be repeated"),
        ("--only", "leave out all but this one; may be repeated"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar="ENTRANT", help=what)
    parser.add_argument(
        "--family",
        action="append",
        default=[],
        metavar="NAME",
        help="report on this family of boards only; may be repeated",
    )
    parser.add_argument(
        "--scatter",
        action="append",
        default=[],
        nargs=2,
        metavar=("X", "Y"),
        help="give these two entrants a scatter plot of their own; may be repeated",
    )
    parser.add_argument(
        "--clock",
        choices=["wall", "cpu", "solver", "conflicts"],
        help="rank by wall-clock time, CPU time, the solver's own time or its conflicts "
        "(wall, or conflicts for a comparison)",
    )


def run(args: argparse.Namespace) -> int:
    names = ("baseline", "only", "exclude", "family", "scatter", "clock")
    made = report(args.folders, args.output, **{name: vars(args)[name] for name in names})
    print(made.page)
    for remark in made.remarks():
        options.remark(remark)
    return 0 if made.ok else 1
