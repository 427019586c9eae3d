"""Make seeded boards as a contest file: --count of them for each size and density. Each board's
family and parameters follow the closing 0 0, where bench finds them and contest programs do not."""

import argparse
import sys
from pathlib import Path

from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.families.makers import FAMILIES
from satcurl.families.sweep import Sweep
from satcurl.puzzle.writing import contest_text
from satcurl.runtime.files import write_atomically

EXAMPLES = [
    "satcurl generate random --size 10,20 --density 0.2,0.4 --count 5 --seed 7",
    "satcurl generate deep --size 24x16 --min-optimum 15 --count 3 -o deep.txt",
]


def _densities(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as 0.2,0.4") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    families = " ".join(
        f"{name}: {family.make.__doc__} Size {family.size}, density {family.density}."
        for name, family in FAMILIES.items()
    )
    parser.add_argument("family", nargs="?", default="random", choices=FAMILIES, help=families)
    parser.add_argument(
        "--size",
        action="extend",
        type=lambda text: text.split(","),
        default=[],
        metavar="SIZES",
        help="sides or WIDTHxHEIGHT, such as 10,20,30x10",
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
        "--count",
        type=number(1),
        default=Sweep.count,
        metavar="N",
        help="per size and density (10)",
    )
    options.add_options(parser, ["seed"])
    for flag, side in (("--min-optimum", "at least"), ("--max-optimum", "at most")):
        parser.add_argument(
            flag, type=number(1), metavar="N", help=f"keep solvable boards of {side} N throws"
        )
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="(standard output)")


def run(args: argparse.Namespace) -> int:
    seed = getattr(args, "seed", Sweep.seed)
    sweep = Sweep(
        args.family, args.size, args.density, args.count, seed, args.min_optimum, args.max_optimum
    )
    boards = []
    with Progress(len(sweep), "board") as progress:
        for board in sweep:
            boards.append(board)
            progress.advance()
    text = contest_text(boards, names=True)
    if args.output:
        write_atomically(args.output, text)
    else:
        sys.stdout.write(text)
    return 0
