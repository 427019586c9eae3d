"""From a job to its record: run it in a limited child, then ask the oracle about its answer."""

import gc
import os
import pickle
import platform
import random
import re
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import chdir, suppress
from datetime import UTC, datetime
from functools import cache, lru_cache, partial

from satcurl.backends import BACKENDS
from satcurl.errors import CheckFailed, SatcurlError, Stopped, UsageError
from satcurl.lab.bench.job import Fields, Job, Measured, unpack_board
from satcurl.lab.bench.worker_files import unpacked
from satcurl.lab.comparing.measures import MEASURE_SECONDS, NO_MEASURES, measure_model
from satcurl.lab.entrants.commands import fill
from satcurl.lab.entrants.entrant import import_limits
from satcurl.lab.entrants.file_use import FileUse, watching
from satcurl.lab.entrants.formulas import trial_formulas
from satcurl.lab.entrants.hashes import digest
from satcurl.lab.entrants.host import machine, versions
from satcurl.lab.entrants.identity import own_code
from satcurl.lab.results.privacy import anonymous
from satcurl.lab.results.record import RunOutcome
from satcurl.plugins.opened_files import Observer, observing
from satcurl.plugins.users_file import forget_user_modules
from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.oracle_check import judge
from satcurl.puzzle.replay import replay
from satcurl.puzzle.writer import contest_text
from satcurl.runtime import children
from satcurl.runtime.commands import run_command
from satcurl.runtime.limits import Limits
from satcurl.runtime.process import Ended, how_it_ended
from satcurl.runtime.scratch import check_room
from satcurl.solving.config import Config, options_of
from satcurl.solving.solver import Solver
from satcurl.solving.strategies import decide

# A solver stops itself at the time limit and reports its bound. It is killed this much later.
GRACE_SECONDS = 1.0
# In positions. It is the same for every entrant, and spent once for each answer to a board.
ORACLE_BUDGET = 100_000
STORED_BYTES_PER_STREAM = 16 * 1024
OUTCOME_OF: dict[str, RunOutcome] = {"time": "timeout", "memory": "memory"}
# What a command prints: the contest's answer, and perhaps the plan as `solve --plan` gives it.
_ANSWER = re.compile(rb"\s*([-+]?\d{1,100})(?:\s+([URDL]+))?\s*")


def measure(job: Job) -> Measured:
    """Raises SatcurlError or OSError if this machine is at fault, and not the entrant."""
    at_offset = job.fields["horizon_offset"] is not None
    if not job.is_trial and own_code(job.entrant, job.fields["uses"], at_offset) != job.own_code:
        host = platform.node()
        raise UsageError(f"{host} now has another version of satcurl or of its solver library")
    board, config, files = unpack_board(job.board), job.fields["config"], FileUse()
    measures: Fields = {}
    with (
        unpacked(job.entrant, job.for_worker, files) as entrant,
        chdir(entrant.start()),
        watching(files, job.watched) as observer,
    ):
        job = job._replace(entrant=entrant)
        if entrant.kind != "solver":
            ended = (_run_oracle if entrant.kind == "oracle" else _run_command)(job, board)
        else:
            work = _trial if job.is_trial and entrant.has_plugins else partial(_solve, job, board)
            ended = _in_child(job, work, config["time_limit"], observer)
            if at_offset:
                measures = _model_measures(job, board, ended, observer)
    found: Fields = {"time": ended.seconds, "cpu_seconds": ended.cpu_seconds, **_outcome(ended)}
    if found["outcome"] in ("crash", "wrong"):
        check_room(f"{found['reason']} {ended.errors}")
    if job.is_trial:
        shown = found.get("formulas") if entrant.has_plugins else _answer_hash(found)
        return Measured(job.fields | {"shown": shown}, "", files)
    if found["outcome"] == "solved" and not _is_known_optimum(found, job.fields):
        found |= _ask_oracle(job, found)
    if found["outcome"] == "solved" and found["time"] > config["time_limit"]:
        found |= {"outcome": "timeout", "reason": "it finished after the time limit"}
    fields = {
        **(NO_MEASURES if at_offset else {}),
        **job.fields,
        **found,
        **measures,
        "reason": found["reason"] and anonymous(found["reason"]),
        "time": round(found["time"], 6),
        "cpu_seconds": round(found["cpu_seconds"], 6),
        "peak_mib": round(ended.peak_mib, 1),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": versions(),
        "machine": machine(),
    }
    return Measured(fields, _printed(ended), files)


def _trial(config: Config) -> Fields:
    return {"outcome": "solved", "formulas": trial_formulas(config)}


def _answer_hash(found: Fields) -> str | None:
    """None if a limit stopped the trial. A plan does not count, as any shortest one is right."""
    if found["outcome"] in OUTCOME_OF.values():
        return None
    fault = found["reason"] if found["outcome"] == "wrong" else None
    return digest([found["outcome"], found["throws"], fault])


def _solve(job: Job, board: Board, config: Config) -> Fields:
    solver, began = Solver(config), _cpu_seconds()
    result = solver.solve(board, None if job.fields["horizon_offset"] is None else decide)
    cost = {"cpu_seconds": _cpu_seconds() - began, "time": result.seconds["total"]}
    stop = result.stopped_by
    fields = {k: v for k, v in result.to_dict().items() if k not in ("format", *job.fields)}
    return fields | cost | {"outcome": OUTCOME_OF.get(stop, "crash") if stop else "solved"}


def _model_measures(job: Job, board: Board, run: Ended, observer: Observer) -> Fields:
    """They are taken in a child of their own, so that they cost the timed run nothing."""
    if not (run.value and run.value["calls"]):
        return {}
    propagation = job.fields["compared"] and job.fields["horizon_offset"] < 0

    def work(config: Config) -> Fields:
        return measure_model(Solver(config), board=board, propagation=propagation)

    found = _in_child(job, work, MEASURE_SECONDS, observer).value
    return found if found and "outcome" not in found else {}


def _in_child(
    job: Job, work: Callable[[Config], Fields], seconds: float, observer: Observer
) -> Ended:
    """Do the work with the entrant's plug-ins loaded. A failure comes back as an outcome."""
    entrant, config = job.entrant, job.fields["config"]
    _warm_up(config["backend"], entrant.native)
    of_the_run = {key: config[key] for key in options_of("run")}

    def configured_work() -> Fields:
        random.seed(config["seed"])  # before a plug-in's import, which may set a seed of its own
        os.environ.update(entrant.environment())
        functions = pickle.loads(job.for_worker.functions) if job.for_worker else {}
        loaded = entrant.config(**of_the_run, **functions, check="off")
        children.send_to_parent(None)  # the work's time starts now
        return work(loaded)

    def work_or_fail() -> Fields:
        try:
            if not entrant.has_plugins:
                return configured_work()
            with entrant.in_its_folders(), observing(observer):
                return configured_work()
        except CheckFailed as error:
            return _no_answer("wrong", error.cause)
        except (Stopped, MemoryError):
            raise
        except Exception as error:
            traceback.print_exc()
            known = isinstance(error, SatcurlError)
            return _no_answer("crash", str(error) if known else repr(error))

    if entrant.has_plugins:
        forget_user_modules()  # so that the run is seen to read them
    limits = Limits(import_limits(config)["time_limit"], config["memory_limit"])
    return children.run(work_or_fail, limits, lambda _: limits.restart(seconds + GRACE_SECONDS))


@cache
def _warm_up(backend: str, native: bool) -> None:
    """Pay for imports and first calls here, once, with a built-in encoding that cannot hang."""
    backend = Config.backend if BACKENDS[backend].command else backend
    config = Config(encoding="table" if native else Config.encoding, backend=backend, seed=1)
    Solver(config).solve(Board("S.#\n.G."))
    gc.freeze()


def _run_oracle(job: Job, board: Board) -> Ended:
    def search() -> Fields:
        began, cpu = time.perf_counter(), _cpu_seconds()
        throws = fewest_throws(board, job.fields["config"]["max_throws"])
        cost = {"cpu_seconds": _cpu_seconds() - cpu, "time": time.perf_counter() - began}
        return _claim(throws or -1, _throw_limit(job, board)) | cost

    return children.run(search, _limits(job))


def _run_command(job: Job, board: Board) -> Ended:
    limit, seed = _throw_limit(job, board), job.fields["config"]["seed"]
    ended = run_command(
        fill(job.entrant.words, python=sys.executable, out=job.folder, max_throws=limit, seed=seed),
        _limits(job),
        contest_text([board]).encode(),
        env=job.entrant.environment(),
        most_output=STORED_BYTES_PER_STREAM + board.throw_limit(None),
    )
    if ended.code or not ended.output:
        last_words = ended.errors.splitlines()[-1:]
        reason = ": ".join([f"it ended with {how_it_ended(ended.code)} and no answer", *last_words])
        return ended._replace(value=_no_answer("crash", reason))
    if ended.truncated or not (answer := _ANSWER.fullmatch(ended.output)):
        printed = anonymous(ended.output.decode(errors="replace"))
        reason = f"it printed {printed[:80]!r}, not one number"
        return ended._replace(value=_no_answer("crash", reason))
    claim = _claim(int(answer[1]), limit)
    if claim["throws"] and (plan := (answer[2] or b"").decode()):
        fault = replay(board, plan).fault
        if len(plan) != claim["throws"]:
            fault = f"it has {len(plan)} throws, not {claim['throws']}"
        claim = _no_answer("wrong", f"its plan fails: {fault}") if fault else claim | {"plan": plan}
    return ended._replace(value=claim)


def _limits(job: Job) -> Limits:
    config = job.fields["config"]
    return Limits(config["time_limit"], config["memory_limit"])


def _throw_limit(job: Job, board: Board) -> int:
    limit: int | None = job.fields["config"]["max_throws"]
    return board.throw_limit(None) if limit is None else limit


def _cpu_seconds() -> float:
    """Of this process, and of its children that have ended."""
    import resource

    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _outcome(ended: Ended) -> Fields:
    if ended.stopped is None:
        return dict(ended.value)
    if (cause := ended.stopped.cause) in OUTCOME_OF:
        return _no_answer(OUTCOME_OF[cause], f"it passed the {cause} limit")
    return _no_answer("crash", ": ".join([str(ended.stopped), *ended.errors.splitlines()[-1:]]))


def _no_answer(outcome: RunOutcome, reason: str | None) -> Fields:
    empty = ("throws", "plan", "decided_by", "relaxed_bound", "variables", "constraints")
    return dict.fromkeys(empty) | {
        "outcome": outcome,
        "reason": reason,
        "status": "unknown",
        "lower_bound": 1,
        "oracle": "off",
        "calls": [],
        "seconds": {},
    }


def _claim(answer: int, limit: int) -> Fields:
    """A contest answer, in the terms of a solver's result."""
    solved = _no_answer("solved", None)
    if answer == -1:
        return solved | {"status": "unreachable", "lower_bound": limit + 1}
    if not 1 <= answer <= limit:
        return _no_answer("wrong", f"it answered {answer}, and the throw limit is {limit}")
    return solved | {"status": "optimal", "throws": answer, "lower_bound": answer}


def _is_known_optimum(found: Fields, fields: Fields) -> bool:
    """Such an answer needs no oracle."""
    known = fields["known_optimum"]
    if known is None or found["throws"]:
        return known is not None and found["throws"] == known
    return bool(known == -1 or found["lower_bound"] <= known)


def _ask_oracle(job: Job, found: Fields) -> Fields:
    """A claim without a replayed plan is checked both ways."""
    unreplayed = None if found["plan"] else found["throws"]
    never = found["status"] == "unreachable" and job.fields["config"]["max_throws"] is None
    says, objection = _oracle_on(job.board, None if never else found["lower_bound"], unreplayed)
    if says != "disagrees":
        return {"oracle": says}
    reason = f"it claims {found['throws'] or -1}, but {objection}"
    return {"outcome": "wrong", "oracle": says, "reason": reason}


@lru_cache(4096)
def _oracle_on(board: bytes, lower_bound: int | None, unreplayed: int | None) -> tuple[str, str]:
    """A long search runs in a child, as memory that the launcher once held is free to its runs."""
    ask = partial(judge, unpack_board(board), lower_bound, unreplayed)
    if (judgement := ask()).oracle == "out of budget":
        with suppress(Stopped):
            return children.call(partial(ask, ORACLE_BUDGET), Limits())
    return judgement


def _printed(ended: Ended) -> str:
    """The start of standard output and the end of standard error, each under a heading."""
    output, errors = map(anonymous, (ended.output.decode(errors="replace"), ended.errors))
    streams = {
        b"stdout": output.encode()[:STORED_BYTES_PER_STREAM],
        b"stderr": errors.encode()[-STORED_BYTES_PER_STREAM:],
    }
    parts = []
    for name, text in streams.items():
        if text:
            heading = name + b", cut" if len(text) == STORED_BYTES_PER_STREAM else name
            parts.append(b"==> %s <==\n%s\n" % (heading, text.rstrip()))
    return b"".join(parts).decode(errors="replace")
