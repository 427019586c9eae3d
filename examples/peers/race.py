#!/usr/bin/env python3
"""Time `satcurl solve` beside a peer on one board file, whole processes on one core.

    race.py BOARDS MAX_THROWS [--peer clingo|dfs|ida|astar] [--at-least RATIO] [--max-mib N]
            [-- SOLVE_OPTIONS]

Both must print the answers in the .ans file beside BOARDS. `satcurl` comes from PATH;
the clingo peer runs on this interpreter, which needs `pip install clingo`. Linux only.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
# For each C++ peer, its source and its arguments before the throw limit.
COMPILED = {"dfs": ["search.cpp", "dfs"], "ida": ["search.cpp", "ida"], "astar": ["astar.cpp"]}


def measure(name: str, command: list[str], boards: Path, max_mib: float = math.inf) -> float:
    with boards.open() as source, tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        child = subprocess.Popen(command, stdin=source, stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0)
        answers = output.read().split()
    print(f"{name:8} {seconds:8.3f} s {usage.ru_maxrss / 1024:7.0f} MiB", flush=True)
    if status:
        sys.exit(f"{name} exited with {os.waitstatus_to_exitcode(status)} on {boards.name}")
    if answers != boards.with_suffix(".ans").read_text().split():
        sys.exit(f"{name} gave wrong answers on {boards.name}")
    if usage.ru_maxrss / 1024 > max_mib:
        sys.exit(f"{name} used {usage.ru_maxrss / 1024:.0f} MiB on {boards.name}, over {max_mib:g}")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("boards", type=Path)
    parser.add_argument("max_throws")
    parser.add_argument("--peer", choices=["clingo", *COMPILED], default="clingo")
    parser.add_argument("--at-least", type=float, default=0)
    parser.add_argument("--max-mib", type=float, default=math.inf)
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, options = parser.parse_args(sys.argv[1:cut]), sys.argv[cut + 1 :]

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        peer = [sys.executable, str(HERE / "asp.py"), args.max_throws]
        if args.peer in COMPILED:
            source, *mode = COMPILED[args.peer]
            peer = [f"{scratch}/peer", *mode, args.max_throws]
            subprocess.run(["g++", "-O2", "-o", peer[0], HERE / source], check=True)
        solve = ["satcurl", "solve", str(args.boards), "--max-throws", args.max_throws, *options]
        for warm_up in ([*solve[:2], "-"], peer):
            subprocess.run(warm_up, input=b"4 1\n2 0 1 3\n0 0\n", capture_output=True)
        ours = measure("satcurl", solve, args.boards, args.max_mib)
        ratio = measure(args.peer, peer, args.boards) / ours
    print(f"{args.boards.name}: satcurl runs at {ratio:.3g}x the speed of {args.peer}")
    return int(ratio < args.at_least)


if __name__ == "__main__":
    sys.exit(main())
