"""From a job to its record: prepare here, run in a child, then judge the claim."""

import gc
import json
import os
import platform
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from importlib import metadata
from typing import Any

from satcurl.errors import CheckFailed, SatcurlError, UsageError
from satcurl.experiments.entrants import fill
from satcurl.experiments.records import failure
from satcurl.experiments.store import Record
from satcurl.experiments.supervise import Ended, supervise
from satcurl.plugins import Encoding, from_source, load_encoding
from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.writing import contest_text
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver, ask_oracle
from satcurl.solving.strategies import decide
from satcurl.version import __version__

# A solver stops itself at the time limit and reports its bound. It is killed this much later.
GRACE_SECONDS = 1.0
OUTCOME_OF = {"time": "timeout", "memory": "memory", "crash": "crash"}
Work = Callable[[int], None]


def measure(job: dict[str, Any], lifeline: int) -> Record:
    record, board = job["record"], Board(job["board"])
    config, kind = record["config"], record["kind"]
    limit = config["time_limit"]
    work = {"solver": _solver_work, "oracle": _oracle_work, "command": _command_work}[kind]
    grace = GRACE_SECONDS if kind == "solver" else 0
    ended = supervise(work(job, board), limit + grace, config["memory_limit"], lifeline)
    found = _read_outcome(ended, kind, board, config["max_throws"])
    seconds = found.get("seconds", {}).get("total", ended.seconds)
    if found["outcome"] == "solved" and seconds > limit:
        found |= {"outcome": "timeout", "reason": "it finished after the time limit"}
    if found["outcome"] == "solved":
        found |= _judge(found, board)
    return {
        **record,
        **found,
        "time": round(seconds, 6),
        "cpu_seconds": round(ended.cpu_seconds, 6),
        "peak_mib": round(ended.peak_mib, 1),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        **_environment(),
    }


def _solver_work(job: dict[str, Any], board: Board) -> Work:
    record, payload = job["record"], job["payload"]
    name, source = record["config"]["encoding"], payload["source"]
    encoding = load_encoding(name) if source is None else from_source(name, bytes.fromhex(source))
    if _digest(encoding) != record["source_hash"]:
        raise UsageError(f"{platform.node()} has another version of the encoding {name}")
    options = record["config"] | {"encoding": encoding, "params": payload["params"]}
    solver = Solver(Config(**options, check="off"))
    _warm_up(solver.config.backend, encoding.native)
    fixed_horizon = record["horizon_offset"] is not None

    def run() -> Record:
        try:
            result = solver.solve(board, decide if fixed_horizon else None)
        except CheckFailed as error:
            return failure("wrong", error.cause)
        except SatcurlError as error:
            return failure("crash", str(error))
        fields = {
            k: v for k, v in result.to_dict().items() if k not in ("format", "name", "config")
        }
        return fields | {"outcome": OUTCOME_OF.get(str(result.stopped_by), "solved")}

    return partial(_send, run)


@cache
def _digest(encoding: Encoding) -> str:
    return encoding.digest()


@cache
def _warm_up(backend: str, native: bool) -> None:
    """Pay for imports and first calls here, once, with a built-in encoding that cannot hang."""
    config = Config(encoding="table" if native else Config.encoding, seed=1)
    if backend != "external":
        config = replace(config, backend=backend)
    Solver(config).solve(Board("S.#\n.G."))
    gc.freeze()


def _oracle_work(job: dict[str, Any], board: Board) -> Work:
    max_throws = job["record"]["config"]["max_throws"]

    def run() -> Record:
        began = time.perf_counter()
        throws = fewest_throws(board, max_throws)
        seconds = {"total": time.perf_counter() - began}
        return _claim(throws or -1, board, max_throws) | {"seconds": seconds}

    return partial(_send, run)


def _send(run: Callable[[], Record], output: int) -> None:
    text = json.dumps(run())
    with open(output, "w", closefd=False) as pipe:
        pipe.write(text)


def _command_work(job: dict[str, Any], board: Board) -> Work:
    config = job["record"]["config"]
    limit = config["max_throws"]
    values = {"max_throws": board.throw_limit(None) if limit is None else limit}
    words = fill(config["command"], {**values, "seed": config["seed"], **job["payload"]})
    boards = _input_file()
    boards.seek(0)
    boards.truncate()
    boards.write(contest_text([board]).encode())
    boards.flush()
    os.lseek(boards.fileno(), 0, os.SEEK_SET)

    def run(output: int) -> None:
        os.dup2(boards.fileno(), 0)
        os.dup2(output, 1)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvp(words[0], words)

    return run


@cache
def _input_file() -> Any:
    return tempfile.TemporaryFile(buffering=0)


def _read_outcome(ended: Ended, kind: str, board: Board, max_throws: int | None) -> Record:
    if ended.limit:
        return failure(OUTCOME_OF[ended.limit], f"it passed the {ended.limit} limit")
    last_words = ended.errors.splitlines()[-1:]
    if ended.code or not ended.output:
        how = f"signal {-ended.code}" if ended.code < 0 else f"exit code {ended.code}"
        return failure("crash", ": ".join([f"it ended with {how} and no answer", *last_words]))
    if kind != "command":
        return dict(json.loads(ended.output))
    try:
        return _claim(int(ended.output), board, max_throws)
    except ValueError:
        return failure("crash", f"it printed {ended.output[:80]!r}, not one number")


def _claim(answer: int, board: Board, max_throws: int | None) -> Record:
    """A contest answer, in the terms of a solver's result."""
    limit = board.throw_limit(None) if max_throws is None else max_throws
    if answer == -1:
        return failure("solved", None) | {"status": "unreachable", "lower_bound": limit + 1}
    if not 1 <= answer <= limit:
        return failure("wrong", f"it answered {answer}, and the throw limit is {limit}")
    return failure("solved", None) | {"status": "optimal", "throws": answer, "lower_bound": answer}


def _judge(found: Record, board: Board) -> Record:
    """Ask the oracle, off the clock. A claim without a replayed plan is checked both ways."""
    unproved = None if found["plan"] else found["throws"]
    verdict, best = ask_oracle(board, unproved or found["lower_bound"] - 1, "budget")
    if (best is not None and best < found["lower_bound"]) or (
        verdict == "agrees" and best != unproved
    ):
        truth = f"wins in {best}" if best else "finds no such plan"
        reason = f"it claims {found['throws'] or -1}, but the oracle {truth}"
        return {"outcome": "wrong", "oracle": "disagrees", "reason": reason}
    return {"oracle": verdict}


@cache
def _environment() -> Record:
    import psutil

    versions = {"satcurl": __version__, "python": platform.python_version()}
    for package in ("ortools", "python-sat"):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    machine = {
        "host": platform.node(),
        "system": f"{platform.system()} {platform.release()}",
        "processor": platform.machine(),
        "cores": os.cpu_count(),
        "memory_mib": psutil.virtual_memory().total >> 20,
    }
    return {"versions": versions, "machine": machine}
