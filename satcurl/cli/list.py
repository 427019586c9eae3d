"""Show the encodings, back ends, strategies, pruning levels and at-most-one lowerings, and
which of them go together."""

import argparse
import json
from collections.abc import Mapping
from typing import Any

from satcurl.backends import BACKENDS, open_backend
from satcurl.errors import UsageError
from satcurl.formula.cnf import AT_MOST_ONE, DEFAULT_AT_MOST_ONE
from satcurl.plugins import builtin_names, load_encoding
from satcurl.reach.levels import LEVELS
from satcurl.solving.config import Config
from satcurl.solving.strategies import STRATEGIES

EXAMPLES = ["satcurl list", "satcurl list --json --encoding examples/my_encoding.py"]
HEADINGS = {
    "encodings": "Encodings (--encoding)",
    "backends": "Back ends (--backend)",
    "strategies": "Strategies (--strategy), on every back end",
    "pruning": "Pruning levels (--prune), with every encoding",
    "at_most_one": "At-most-one lowerings (--amo), on every back end but cpsat",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--encoding", action="append", default=[], metavar="FILE.py", help="also list your own"
    )


def run(args: argparse.Namespace) -> int:
    catalog = _catalog(args.encoding)
    if args.json:
        print(json.dumps(catalog))
        return 0
    for axis, entries in catalog.items():
        print(HEADINGS[axis])
        for entry in entries:
            notes = " [cpsat only]" if entry.get("backends") == ["cpsat"] else ""
            notes += "" if entry.get("available", True) else " [not installed]"
            print(
                f" {'*' if entry['default'] else ' '} {entry['name']:11} {entry['summary']}{notes}"
            )
        print()
    print("* is the default. Encodings run on every back end unless marked.")
    return 0


def _catalog(own: list[str]) -> dict[str, list[dict[str, Any]]]:
    encodings = map(load_encoding, dict.fromkeys([*builtin_names(), *own]))
    return {
        "encodings": [
            _entry(e.name, e.summary, Config.encoding) | {"backends": e.backends()}
            for e in encodings
        ],
        "backends": [
            _entry(name, kind.summary, Config.backend)
            | {"incremental": kind.incremental, "available": _available(name)}
            for name, kind in BACKENDS.items()
        ],
        "strategies": _documented(STRATEGIES, Config.strategy),
        "pruning": _documented(LEVELS, Config.prune),
        "at_most_one": _documented(AT_MOST_ONE, DEFAULT_AT_MOST_ONE),
    }


def _entry(name: str, summary: str, default: object) -> dict[str, Any]:
    return {"name": name, "summary": summary.rstrip("."), "default": name == default}


def _documented(choices: Mapping[str, object], default: str) -> list[dict[str, Any]]:
    return [_entry(name, choice.__doc__ or "", default) for name, choice in choices.items()]


def _available(backend: str) -> bool:
    try:
        open_backend(Config(backend=backend).settings())
    except UsageError:
        return False
    return True
