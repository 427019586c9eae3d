"""A comparison's figures in words: cells, captions, verdicts and notes."""

import decimal
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from satcurl.lab.comparing import columns
from satcurl.lab.comparing.block import Block
from satcurl.lab.comparing.columns import CONFLICTS, COSTS, PLAN, SOLVER_TIME, Measure
from satcurl.lab.comparing.defaults import SETTINGS
from satcurl.lab.comparing.statistics import Costs, Paired, boards_needed, paired
from satcurl.lab.results.record import NO_PRESOLVE, Record
from satcurl.wording import listed

TIMES = "\N{MULTIPLICATION SIGN}"
SIGNS = {"": "", "at least": "≥", "at most": "≤"}
# What a verdict calls each cost, and more of it.
WORDS = {CONFLICTS: ("conflicts", "as many"), SOLVER_TIME: ("the solver's time", "as long")}
MOST_NAMED = 6
# In a shorter run, one wait for the disk or the scheduler would look like a busy machine.
LONG_ENOUGH_SECONDS = 0.1
FULL_CORE, TOLERATED_SHARE_OF_RUNS = 0.8, 0.05
_FAILED = {"timeout": "timed out", "memory": "ran out of memory", "crash": "crashed"}
_NO_PRESOLVE = {f"{name}={value}".lower() for name, value in NO_PRESOLVE.items()}
_BRANCHINGS = {"FIXED_SEARCH": "time", "AUTOMATIC_SEARCH": "solver"}


def quoted(*names: str) -> str:
    """A name may be any word, so it stands out from its sentence."""
    return listed((f'"{name}"' for name in names), MOST_NAMED)


def ratio_text(value: float, reading: str) -> str:
    """With more decimals for smaller values."""
    text = _number(value, f",.{3 if value < 0.1 else 2 if value < 100 else 0}f", reading)
    return "<0.001" if text == "0.000" and reading != "at least" else text


def factor_text(value: float, reading: str = "") -> str:
    return f"{SIGNS[reading]}{TIMES}{ratio_text(value, reading)}"


def _number(value: float, form: str, reading: str) -> str:
    """A bound is rounded outwards, so that it holds."""
    ways = {"at least": decimal.ROUND_FLOOR, "at most": decimal.ROUND_CEILING}
    with decimal.localcontext(rounding=ways.get(reading, decimal.ROUND_HALF_EVEN)):
        return format(decimal.Decimal(f"{value:.12g}"), form)


def median_text(block: Block, entrant: str, measure: Measure) -> str:
    if not (median := block.median(entrant, measure)):
        return "-"
    reading = "" if median[0] == median[1] else "at least"
    return SIGNS[reading] + _number(median[0], measure.form, reading)


def cell(block: Block, entrant: str, measure: Measure) -> str:
    """The ratio to the baseline. Where there is none, the median, which a row of ratios marks."""
    if entrant == block.baseline or not measure.has_ratio or not block.median(entrant, measure):
        return median_text(block, entrant, measure)
    ratio = block.ratio(entrant, measure)
    return factor_text(*ratio) if ratio else f"median {median_text(block, entrant, measure)}"


def legend(baseline: str) -> str:
    return (
        f"The row of {quoted(baseline)} has medians over the boards, and {TIMES} is the geometric "
        "mean of the ratios to it, with a count of 0 as 1. ≥ and ≤ mark a bound, where a run "
        "failed or a tree passed its cap."
    )


def caption(blocks: Sequence[Block], measures: Sequence[Measure]) -> Iterator[str]:
    """The boards and the settings, and the columns that cover only some of the boards."""
    for settings, alike in groupby(blocks, _settings):
        yield from (" ".join([_boards(block), *_coverage(block, measures)]) for block in alike)
        yield settings


def _count(boards: int) -> str:
    return "one board" if boards == 1 else f"{boards:,} boards"


def _boards(block: Block) -> str:
    shapes = sorted({(run.width * run.height, run.width, run.height) for run in block.records})
    optima = sorted(run.config.max_throws or 0 for run in block.runs(block.baseline, [PLAN]))
    sizes = dict.fromkeys(f"{width} x {height}" for _, width, height in (shapes[0], shapes[-1]))
    throws = dict.fromkeys(map(str, (optima[0], optima[-1])))
    return (
        f"Family {quoted(block.family)}: {_count(len(block.boards))} of {' to '.join(sizes)} "
        f"cells, won in {' to '.join(throws)} throws."
    )


def _coverage(block: Block, measures: Sequence[Measure]) -> Iterator[str]:
    fewer = defaultdict(list)
    for measure in measures:
        if (count := int(block.covered(measure).sum())) < len(block.boards):
            fewer[count].append(measure.name)
    for count, names in fewer.items():
        yield (
            f"The figures for {listed(names)} cover only {count:,} of them, as some encoding "
            "lacks those on the rest."
        )


def _branching(run: Record) -> str | None:
    """As it was used, since `auto` chose for each model. A SAT solver takes none."""
    used = next((call["branching"] for call in run.calls if "branching" in call), None)
    asked = run.config.branching or "solver"
    return _BRANCHINGS.get(used or "", None if asked == "auto" else asked)


def _settings(block: Block) -> str:
    def named(name: str | None, params: Mapping[str, object]) -> str:
        given = [f"{key}={value}".lower() for key, value in params.items() if value is not None]
        if set(given) >= _NO_PRESOLVE:
            given = ["no presolve", *(each for each in given if each not in _NO_PRESOLVE)]
        return f"{name} ({', '.join(given)})" if given else str(name)

    def either(values: Iterable[object]) -> str:
        return " or ".join(sorted({str(each) for each in values if each})) or "auto"

    configs = {(run.entrant, run.config.time_limit): run.config for run in block.records}.values()
    seeds = sorted({run.config.seed for run in block.records})
    backends = (named(c.solver_command or c.backend, c.params | {"amo": c.amo}) for c in configs)
    return (
        f"Pruning: {either(named(c.prune, c.prune_params) for c in configs)}. "
        f"Back end: {either(backends)}. Branching: {either(map(_branching, block.records))}. "
        f"Idle steps: {either('on' if c.idle else 'off' for c in configs)}. "
        + (f"Seed: {seeds[0]}. " if len(seeds) == 1 else "")
        + (f"Seeds: the median over {listed(map(str, seeds), 12)}. " if len(seeds) > 1 else "")
        + f"Limit: {either(f'{c.time_limit:g} s and {c.memory_limit:g} MiB' for c in configs)}."
    )


def verdicts(block: Block) -> list[str]:
    found = [_verdict(block, cost) for cost in COSTS if len(block.ranking(cost)) > 1]
    for measure, words in ((columns.CLAUSES, "fewer clauses"), (columns.TREE, "the smaller tree")):
        cases = block.predictions(measure)
        if cases["right"] or cases["wrong"]:
            rest = {"wrong": "worse", "tied": "with a tie", "open": "left open by failures or caps"}
            found.append(
                f"Of two encodings on one board, the one with {words} does better on "
                f"{WORDS[block.cost][0]} in {cases['right']:,} of {cases.total():,} cases"
                f"{_rest(rest, cases)}."
            )
    return found or ["Fewer than two encodings have figures, so there is no winner."]


def _rest(words: Mapping[str, str], counts: Mapping[str, int]) -> str:
    parts = [f"{counts[kind]:,} {words[kind]}" for kind in words if counts[kind]]
    return f" ({', '.join(parts)})" if parts else ""


def _verdict(block: Block, cost: Measure) -> str:
    """Who refutes the boards most cheaply."""
    beaten, boards = block.beaten(cost), len(block.boards)
    best = max(beaten, key=lambda entrant: len(beaten[entrant]))
    others = {other: block.pair(other, best, cost) for other in beaten if other != best}
    close = [other for other in others if other not in beaten[best]]
    rival = (close or list(others))[0]
    if all(each.tied == boards for each in others.values()):
        return f"On {WORDS[cost][0]}, the encodings tie on every board."
    if not close:
        outcome = f"{quoted(best)} wins"
    elif boards < (needed := boards_needed(math.comb(len(beaten), 2))):
        outcome = f"the boards are too few to tell ({boards}, where it takes {needed})"
    else:
        outcome = f"these boards do not tell {quoted(best)} from {quoted(*close)}"
        outcome += f", though it beats {quoted(*beaten[best])}" if beaten[best] else ""
    return f"On {WORDS[cost][0]}, {outcome}. {_margin(rival, best, WORDS[cost][1], others[rival])}"


def _margin(rival: str, best: str, more: str, found: Paired) -> str:
    rival, best = quoted(rival), quoted(best)
    if found.tied == found.boards:
        return f"{rival} ties with {best} on every board."
    if found.open == found.boards:
        return f"Failed runs leave it open on every board whether {rival} is behind {best}."
    rest = _rest(
        {"won": "ahead", "tied": "tied", "open": "left open by failed runs"}, found._asdict()
    )
    where = f"{found.lost:,} of {found.boards:,} boards" if found.boards > 1 else "the one board"
    text = f"{rival} is behind {best} on {where}{rest}"
    # A bound that allows either to be the better would only read as a win.
    if found.reading == "" or found.low > 1:
        reading = f"{found.reading} ".lstrip()
        text += f", and takes {reading}{ratio_text(found.ratio, found.reading)} times {more}"
    return f"{text}."


def ranking_text(
    cost: str,
    base: str,
    costs: Mapping[str, Costs],
    floor: float,
    boards: NDArray[np.intp] | None = None,
) -> str:
    """By the geometric mean. An entrant whose runs failed has no rank, and may hide the first."""

    def with_ratios(entrants: Iterable[str]) -> str:
        texts = []
        for entrant in entrants:
            found = paired(costs[entrant], costs[base], floor, boards)
            ratio, reading = (1.0, "") if entrant == base else (found.ratio, found.reading)
            known = "(no bound)" if math.isnan(ratio) else factor_text(ratio, reading)
            texts.append(f"{quoted(entrant)} {known}")
        return listed(texts, MOST_NAMED)

    unit = Costs(*np.ones((2, len(costs[base].least))))
    means = {entrant: paired(each, unit, floor, boards) for entrant, each in costs.items()}
    order = sorted(means, key=lambda entrant: (means[entrant].low, entrant))
    failed = [entrant for entrant in order if means[entrant].reading]
    if order[0] in failed:
        ratios = with_ratios(sorted(set(order) - {base}))
        return f"Failed runs leave no ranking by {cost}. As ratios to {quoted(base)}: {ratios}."
    ranks = with_ratios(entrant for entrant in order if entrant not in failed)
    rest = f" Not first, and unranked as runs failed: {with_ratios(failed)}." if failed else ""
    return f"Ranking by {cost}, as ratios to {quoted(base)}: {ranks}.{rest}"


def notes(block: Block) -> Iterator[str]:
    """What failed, why a cell is empty, and what a figure does not mean."""
    for entrant in block.entrants:
        yield from _notes_on(block, entrant)
    with_clauses = [run for run in block.records if run.clauses]
    if with_clauses and not (block.having(columns.TREE) or block.in_doubt):
        advice = "" if find_spec("pysat") else "; it needs the 'sat' extra"
        yield f"Propagation was not measured{advice}."
    elif any(map(columns.has_idle_steps, with_clauses)):
        yield "A model with idle steps has no figure for scattered, as its steps are not throws."
    seen: dict[tuple[str, str, int | None], set[str]] = defaultdict(set)
    for run in block.records:
        settings = {name: repr(getattr(run.config, name)) for name in (*SETTINGS, "time_limit")}
        for name, value in (settings | {"branching": _branching(run)}).items():
            seen[name, run.instance, run.horizon_offset].update(filter(None, [value]))
    if unlike := sorted({name for (name, *_), values in seen.items() if len(values) > 1}):
        yield f"The entrants differ not only in their encoding, but in {listed(unlike)}."


def _notes_on(block: Block, entrant: str) -> Iterator[str]:
    runs, outcomes, name = block.runs(entrant), block.outcomes(entrant), quoted(entrant)
    if entrant in block.in_doubt:
        yield f"{name} has a wrong or disputed answer, so it has no figures."
    for outcome, failed in _FAILED.items():
        if count := outcomes[outcome]:
            yield f"{name} {failed} in {count:,} of {len(runs):,} runs."
    with_tree = block.having(columns.TREE)
    if with_tree and entrant not in with_tree and entrant in block.having(columns.CLAUSES):
        yield f"The propagation of {name} could not be measured within the limits."
    models = {run.model for run in runs}
    if "lazy" in models:
        yield f"{name} is lazy: its size and propagation are those of its first formula."
    if "native" in models:
        text = f"{name} is written on CP-SAT's own constraints, so it has no CNF."
        sizes = columns.CPSAT_VARIABLES, columns.CPSAT_CONSTRAINTS
        if block.median(entrant, sizes[0]):
            variables, constraints = (median_text(block, entrant, each) for each in sizes)
            text += (
                f" CP-SAT expands it to {variables} variables and {constraints} constraints, at "
                f"the median over {_count(block.covered(sizes[0]).sum())}."
            )
        yield text


def busy_machine(records: Iterable[Record], advice: str) -> Iterator[str]:
    shares = [
        (run.entrant, run.cpu_seconds / run.time)
        for run in records
        if run.cpu_seconds is not None and run.time and run.time >= LONG_ENOUGH_SECONDS
    ]
    starved = [(entrant, share) for entrant, share in shares if share < FULL_CORE]
    runs, short = (Counter(entrant for entrant, _ in each) for each in (shares, starved))
    if any(count > TOLERATED_SHARE_OF_RUNS * runs[entrant] for entrant, count in short.items()):
        yield (
            f"{len(starved):,} of the {len(shares):,} runs of {LONG_ENOUGH_SECONDS} s or more got "
            f"only a share of a core, {statistics.median(share for _, share in starved):.0%} at "
            f"the median: the machine was busy, or they waited. {advice}"
        )
