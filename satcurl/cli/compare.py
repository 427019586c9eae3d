"""Ask each encoding the same two questions per board: whether one throw fewer than the optimum can
win, and whether the optimum can. All get the same facts (--prune forward unless set), back end and
branching, with no splitting or presolve, and with idle steps only if --idle gives them to all. Each
family's table shows size, propagation, conflicts and the solver's time, and a sentence who wins.
Without FILE it uses twelve fixed boards, with 5 s per run. Without --encoding it takes the built-in
encodings, and a single one stands beside the default. The exit code is 1 if an answer is wrong."""

import argparse
import shlex
import sys
from pathlib import Path

from satcurl.cli import options
from satcurl.cli.progress import study_progress

EXAMPLES = [
    "satcurl compare examples/long.txt --encoding examples/my_encoding.py -o results/mine",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="board files, one STUDY.toml or a results folder"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="keep the runs in this results folder"
    )
    parser.add_argument(
        "--why",
        action="store_true",
        help="say what each encoding fails to infer, and which lines of the best one infer it",
    )
    parser.add_argument("--json", action="store_true", help="print each run's record on a line")
    names = [name for name in options.SOLVER_OPTIONS if not name.startswith(("strategy", "split"))]
    options.add_study_options(parser, names)
    own_help = {
        "encoding": "a name from `satcurl list`, or your own FILE.py; may be repeated",
        "prune": "a name from `satcurl list`, or your own FILE.py (forward)",
        "branching": "CP-SAT's order, the same for all (time, or solver with --idle)",
        "max_throws": "leave out boards that need more throws (none)",
        "time_limit": "per run (60, or 5 on the fixed boards)",
        "memory_limit": "per run (4096)",
        "idle": "give every encoding idle steps, which long games need; table has none",
    }
    for action in parser._actions:
        if action.dest in own_help and action.const is not False:
            action.help = own_help[action.dest]


def run(args: argparse.Namespace) -> int:
    import msgspec

    from satcurl.api.compare import compare
    from satcurl.lab.results.record import encode
    from satcurl.pictures.terminal import printable

    with study_progress() as listeners:
        source = list(map(Path, args.files)) or None
        keywords = options.study_keywords(args)
        found = compare(source, args.output, why=args.why, **listeners, **keywords)
    if args.json:
        sys.stdout.writelines(encode(msgspec.to_builtins(run)).decode() for run in found.records)
    stream = sys.stderr if args.json else sys.stdout
    for line in found.lines(stream.encoding):
        print(printable(line), file=stream, flush=True)
    if args.output:
        options.remark(printable(f"next: satcurl report {shlex.quote(str(args.output))}"))
    return 0 if found.ok else 1
