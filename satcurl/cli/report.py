"""Write DIR/report/index.html, one self-contained page, with its figures as PDF and SVG and its
tables as CSV and LaTeX beside it. It works on an unfinished study. The exit code is 1 if an answer
is wrong or entrants disagree."""

import argparse
from pathlib import Path

from satcurl.cli import options
from satcurl.errors import import_extra

EXAMPLES = ["satcurl report results", "satcurl report results --baseline rowcol"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder that bench wrote")
    parser.add_argument(
        "--baseline", metavar="ENTRANT", help="compare every entrant with this one (the first)"
    )
    for flag, what in (
        ("--exclude", "leave one out, such as an earlier version of an encoding; may be repeated"),
        ("--only", "leave out all but this one; may be repeated"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar="ENTRANT", help=what)


def run(args: argparse.Namespace) -> int:
    for library in ("jinja2", "matplotlib", "scipy"):
        import_extra(library, "report", "report")
    from satcurl.reporting.page import write_report

    page, alarms = write_report(args.folder, args.baseline, args.exclude, args.only)
    print(page)
    if alarms:
        options.remark(f"{options.counted(alarms, 'wrong or disputed answer')}; see the page's top")
    return 1 if alarms else 0
