"""Make seeded boards as a contest file: --count of them for each size and density. Each board's
family and parameters follow the closing 0 0, where bench finds them and contest programs do not."""

import argparse

from satcurl.api.generate import generate
from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.lab.families.batch import DEFAULT_COUNT
from satcurl.lab.families.catalog import DEFAULT_ROOM, FAMILIES
from satcurl.lab.families.suites import SUITES

EXAMPLES = [
    "satcurl generate random --size 10,20 --density 0.2,0.4 --count 5 --seed 7",
    "satcurl generate deep --size 24x16 --min-optimum 15 --count 3 -o deep.txt",
    "satcurl generate relay --size 2,4 --room 6 --count 2 -o relay.txt",
    "satcurl generate gates --size 8 --unsolvable --count 2 -o gates.txt",
]


def _densities(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as 0.2,0.4") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    families = " ".join(
        f"{name}: {family.summary} (size {family.size}"
        + (f", density {family.density})." if family.density else ").")
        for name, family in FAMILIES.items()
    )
    parser.add_argument("family", nargs="?", choices=FAMILIES, help=families)
    parser.add_argument(
        "--size",
        action="extend",
        type=lambda text: text.split(","),
        default=[],
        metavar="SIZES",
        help="sides or WIDTHxHEIGHT, such as 10,20,30x10; "
        + ", ".join(f"{each.unit} of {name}" for name, each in FAMILIES.items() if each.unit),
    )
    parser.add_argument(
        "--density",
        action="extend",
        type=_densities,
        default=[],
        metavar="SHARES",
        help="shares of bricks, such as 0.2,0.4",
    )
    number = options.whole_number
    parser.add_argument(
        "--count", type=number(1), metavar="N", help=f"per size and density ({DEFAULT_COUNT})"
    )
    options.add_options(parser, ["seed"])
    for flag, side in (("--min-optimum", "at least"), ("--max-optimum", "at most")):
        parser.add_argument(
            flag, type=number(1), metavar="N", help=f"only solvable boards of {side} N throws"
        )
    parser.add_argument(
        "--room",
        type=number(1),
        metavar="SIDE",
        help=f"relay, ladder: a room's side ({DEFAULT_ROOM})",
    )
    for kind, meaning in (
        ("solvable", "that can be won"),
        ("weighted", "whose wins differ in length"),
    ):
        choice = parser.add_mutually_exclusive_group()
        for flag, value, text in (
            (f"--{kind}", True, f"gates: only boards {meaning}"),
            (f"--un{kind}", False, "gates: only the others (by default, both in turn)"),
        ):
            choice.add_argument(flag, dest=kind, action="store_const", const=value, help=text)
    parser.add_argument("--formula", metavar="FILE", help="gates: the board of a DIMACS CNF file")
    parser.add_argument(
        "--pigeonhole",
        action="store_true",
        help="gates: pigeonhole formulas in place of random ones, with --size holes",
    )
    parser.add_argument(
        "--suite", choices=SUITES, help="a fixed benchmark suite: all of it, or the given family"
    )
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="OUT",
        help="a file; .gz, .bz2 and .xz compress (standard output)",
    )


def run(args: argparse.Namespace) -> int:
    given = {name: value for name, value in vars(args).items() if name not in ("command", "run")}

    def show(_: object, total: int) -> None:
        progress.total = total
        progress.advance()

    with Progress(0, "board") as progress:
        generate(**given, watch=show)
    return 0
