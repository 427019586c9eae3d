"""Check certificates: replay each plan, rebuild the formula from the board, and check the DRAT
proof against it. The exit code is 1 if any certificate does not prove its claim."""

import argparse
from contextlib import closing
from pathlib import Path

from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.runtime.parallel import ordered_map

EXAMPLES = ["satcurl verify certificates --boards examples/board.txt"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder, or one certificate")
    parser.add_argument(
        "--boards", metavar="FILE", help="also require a certificate for every board of this file"
    )
    options.add_jobs(parser, 1, "certificates to check in parallel (1)")


def run(args: argparse.Namespace) -> int:
    from satcurl.certificates.verify import certificates_in, verify

    wanted = options.read_boards([args.boards]) if args.boards else []
    paths = certificates_in(args.folder)
    certified, failed = set(), 0
    with (
        Progress(len(paths), "certificate") as progress,
        closing(ordered_map(verify, paths, args.jobs)) as verdicts,
    ):
        for path, claim, fault, stored_formula_differs in verdicts:
            if fault or claim is None:
                failed += 1
                progress.print(f"{path.stem}: FAILED: {fault}")
            else:
                certified.add(claim.board)
                note = "; the stored .cnf is not the formula checked" * stored_formula_differs
                progress.print(f"{path.stem}: verified: {claim}{note}")
            progress.advance()
    missing = [str(number) for number, board in enumerate(wanted, 1) if board not in certified]
    if missing:
        print(f"FAILED: no valid certificate for board {', '.join(missing)} of {args.boards}")
    print(f"{len(paths) - failed} of {options.counted(len(paths), 'certificate')} verified")
    return 1 if failed or missing else 0
