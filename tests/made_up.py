"""Made-up records of studies and comparisons, and ways to read a report on them."""

import copy
import json
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from satcurl.lab.comparing.comparison import Comparison
from satcurl.lab.reporting.latex import to_latex
from satcurl.lab.reporting.report import Report
from satcurl.lab.reporting.selection import Selection
from satcurl.lab.reporting.tables import all_tables
from satcurl.lab.results.folder import Results
from satcurl.lab.results.record import decode
from support import DATA

TEMPLATE = next(
    record
    for record in map(json.loads, (DATA / "results-v1/runs.jsonl").read_text().splitlines())
    if record["config"].get("backend") == "cpsat"
)


NO_PLAN = {"status": "unreachable", "throws": None, "plan": None, "lower_bound": 11}


TIMES = "\N{MULTIPLICATION SIGN}"


UNCHECKED = {"oracle": "out of budget"}


def run(entrant, board, time, seed=0, limit=10, copy_number=0, config=None, **fields):
    """A solved run of 6 throws under a limit of 10 s, or a timeout if `time` is None."""
    record = copy.deepcopy(TEMPLATE)
    record["config"] |= {"time_limit": 10, "seed": seed, "max_throws": limit, **(config or {})}
    instance = f"{board:016x}-{copy_number}-{limit}"
    record |= {
        "key": f"{entrant}/{instance}/{seed}/{fields.get('horizon_offset')}", "entrant": entrant,
        "entrant_name": entrant, "position": ord(entrant[0]), "instance": instance,
        "board_hash": instance[:16], "family": "f", "time": time or 10, "cpu_seconds": time or 10,
    }  # fmt: skip
    if time is None:
        record |= {"outcome": "timeout", "status": "unknown", "throws": None, "plan": None}
        record |= {"oracle": "off", "lower_bound": 1}
    return record | fields


def store(runs, folder="r"):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "runs.jsonl").write_text("".join(json.dumps(record) + "\n" for record in runs))
    return folder


def unwritten(runs, baseline=None, **options):
    """Drawing every figure takes most of a report's time, so most tests write no files."""
    return Report(Selection([store(runs)], baseline=baseline, **options), all_pairs=not baseline)


def rows(report, table, *columns):
    frame = report.tables[table][list(columns)]
    return [tuple(None if pd.isna(v) else v for v in row) for row in frame.itertuples(index=False)]


def words(figure):
    return set(ElementTree.fromstring(figure.to_bytes("svg")).itertext())


def printed(name, **options):
    return to_latex({t.name: t for t in all_tables(Selection(["r"], **options))}[name], {})


def asked(entrant, board, offset, conflicts, seed=0, clauses=900, tree=40, **fields):
    """A solved run of a comparison, on a board of 6 throws. A tree of None passed its cap."""
    seconds = (1 + conflicts) / 1000
    sizes = {"variables": clauses // 3, "constraints": clauses // 2, "model": "formula"}
    sizes |= {"cnf_variables": clauses // 4, "clauses": clauses, "literals": 2 * clauses}
    sizes |= {"rules": {"slide": clauses - 1, "stop": 1}}
    if offset:
        sizes |= {"tree": tree, "scattered": 0.5, **NO_PLAN, "lower_bound": 6}
    costs = {"calls": [{"conflicts": conflicts}], "seconds": {"solve": seconds}}
    config = {"max_throws": 6 + offset, "branching": "time"} | fields.pop("config", {})
    fields = {"compared": True, "horizon_offset": offset, **sizes, **costs, **fields}
    return run(entrant, board, 2 * seconds, seed, config=config, **fields)


def both_questions(conflicts, **fields):
    """`conflicts` has those of each entrant on each board."""
    return [
        asked(entrant, board, offset, count, **fields)
        for entrant, counts in conflicts.items()
        for board, count in enumerate(counts)
        for offset in (-1, 0)
    ]


def failed(record, outcome="timeout", share=0.0):
    """The run, stopped after a share of its work. With none it was killed, and left nothing."""
    stopped = {"outcome": outcome, "reason": "bad luck", "status": "unknown", "oracle": "off"}
    stopped |= {"throws": None, "plan": None, "lower_bound": 1}
    stopped |= {clock: share * record[clock] for clock in ("time", "cpu_seconds")}
    if not share:
        sizes = "variables constraints model cnf_variables clauses literals rules tree scattered"
        return record | stopped | dict.fromkeys(sizes.split()) | {"calls": [], "seconds": {}}
    calls = [call | {"conflicts": int(share * call["conflicts"])} for call in record["calls"]]
    seconds = {phase: share * each for phase, each in record["seconds"].items()}
    return record | stopped | {"calls": calls, "seconds": seconds}


def compared(runs, baseline=None):
    """Records of format 1 need no files of boards."""
    results = Results([Path()], [decode(json.dumps(record).encode()) for record in runs])
    return Comparison(results, results.records, {}, baseline)
