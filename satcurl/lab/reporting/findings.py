"""What a study found, and what limits it, in sentences computed from the data."""

from collections.abc import Iterable, Iterator

import pandas as pd

from satcurl.lab.comparing.samples import CONFLICTS, SOLVER_TIME
from satcurl.lab.comparing.statistics import SIGNIFICANCE, boards_needed, factor_text
from satcurl.lab.reporting.canvas import can_draw
from satcurl.lab.reporting.figures import MOST_FAMILIES, MOST_SCATTERED
from satcurl.lab.reporting.runs import printable
from satcurl.lab.reporting.selection import Clock, Selection
from satcurl.lab.reporting.speedups import ALL, BEYOND_PRUNING
from satcurl.lab.reporting.table import cell_text
from satcurl.lab.reporting.tables import scores

MOST_NAMED = 6
# In a shorter run, one wait for the disk or the scheduler would look like a busy machine.
LONG_ENOUGH_SECONDS = 0.1
FULL_CORE, TOLERATED_SHARE_OF_RUNS = 0.8, 0.05
_BY_TIME = ("speed", "faster", "slower")
_BY_CONFLICTS = ("conflicts", "fewer conflicts", "more conflicts")
_INVERSE = {"at least": "at most", "at most": "at least"}
_POOLS = {ALL: "over all families", BEYOND_PRUNING: "where the gap is above 0"}


def findings(selection: Selection, speedups: pd.DataFrame | None) -> list[str]:
    """The most telling comes first: who solved more, or else who was cheaper."""
    if (comparison := selection.comparison) is not None:
        if selection.clock in ("wall", "cpu"):
            lead = list(_ranking(selection, speedups))
        else:
            measure = CONFLICTS if selection.clock == "conflicts" else SOLVER_TIME
            lead = [comparison.ranking_text(measure)]
        found = [*lead, *comparison.verdicts, _checking(selection)]
        return list(map(printable, filter(None, found)))
    found = [*_who_solved_most(selection)]
    place = 0 if selection.runs["solved"].all() else len(found)
    found[place:place] = [*_ranking(selection, speedups), *_free_boards(selection)]
    if speedups is not None:
        found += _differences(speedups, selection.clock)
    return [*found, _checking(selection)]


def _ranking(selection: Selection, speedups: pd.DataFrame | None) -> Iterator[str]:
    """Of the entrants that ran the same families as the baseline, over all of those."""
    if speedups is None:
        return
    base, families = selection.baseline, selection.boards.groupby("label")["group"].agg(frozenset)
    pool = ALL if len(families[base]) > 1 else min(families[base])
    rows = speedups[(speedups["against"] == base) & (speedups["family"] == pool)]
    rows = rows[rows["entrant"].map(families) == families[base]]
    boards = selection.boards
    solved = boards["solved"].where(boards["shared"], 0).groupby(boards["label"]).sum().round(6)
    ratios = {base: (1.0, "")} | {
        entrant: (1 / speedup, _INVERSE.get(reading, reading))
        for entrant, speedup, reading in zip(rows["entrant"], rows["speed-up"], rows["reading"])
    }
    # Failures make a ratio a bound, by which an entrant that solves few boards could come first.
    ranking = sorted(ratios, key=lambda entrant: (-solved[entrant], ratios[entrant][0]))
    if len(ranking) > 1:
        first = "boards solved and then by " if solved[ranking].nunique() > 1 else ""
        listed = _listed(f"{entrant} {factor_text(*ratios[entrant])}" for entrant in ranking)
        yield f"Ranking by {first}{selection.unit}, as ratios to {base}: {listed}."


def _free_boards(selection: Selection) -> Iterator[str]:
    free = selection.boards[selection.boards["cost"] == 0].groupby(["group", "board_hash"]).size()
    if count := (free > 1).groupby("board_hash").any().sum():
        who = "pruning or presolve" if selection.clock == "conflicts" else "pruning"
        yield (
            f"On {count:,} of {selection.boards['board_hash'].nunique():,} boards, two or more "
            f"entrants took 0 {selection.unit}, as when {who} decides a board. Two costs of 0 "
            "have no ratio, so those pairs are left out. satcurl compare leaves the work to the "
            "encodings."
        )


def _listed(items: Iterable[str], separator: str = ", ") -> str:
    names = list(items)
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return separator.join(names[:MOST_NAMED]) + more


def _who_solved_most(selection: Selection) -> Iterator[str]:
    def leaders(own: pd.DataFrame) -> str:
        most, boards = own["solved"].max(), own["boards"].max()
        tied = own[own["solved"] > most - 1e-9].sort_values("PAR2").index
        count = f"{cell_text(most)} of {boards:,} boards"
        if not most:
            return f"no entrant solved any of {boards:,} boards"
        if len(own) == 1:
            return f"{tied[0]} solved {count}"
        if len(tied) == 1:
            return f"{tied[0]} solved the most, {count}"
        who = " and ".join(tied) if len(tied) == 2 else f"{len(tied)} entrants"
        if len(tied) == len(own):
            return f"{who} each solved {count}"
        return f"{who} solved the most, {count} each"

    by_family = scores(selection)
    if (whole := by_family.pop(ALL, None)) is not None:
        some = len(whole) < len(selection.entrants)
        who = "Of the entrants that ran every family" if some else "Over all families"
        yield f"{who}, {leaders(whole)}."
        if selection.runs["solved"].all():
            return
    if by_family:
        yield (
            "In "
            + _listed((f"{name}, {leaders(own)}" for name, own in by_family.items()), "; in ")
            + "."
        )


def _differences(speedups: pd.DataFrame, clock: Clock) -> Iterator[str]:
    measure, better, worse = _BY_CONFLICTS if clock == "conflicts" else _BY_TIME
    level = f"sign test with Holm's correction, p < {SIGNIFICANCE}"
    significant = speedups[speedups["significant"] == "yes"]
    needed = boards_needed(len(speedups))
    if (boards := speedups["boards"].max()) < needed:
        yield (
            f"The boards are too few to show a difference in {measure}: it takes {needed}, "
            f"and there are {boards} ({level})."
        )
        return
    if significant.empty:
        yield f"No difference in {measure} is significant ({level})."
        return
    yield f"Significant differences: {len(significant)} of {len(speedups)} comparisons ({level})."
    for base, rows in significant.groupby("against", sort=False):
        # The test is of the number of boards, which may point the other way than the mean.
        wins = rows["faster"] > rows["slower"]
        for word, own in ((better, rows[wins]), (worse, rows[~wins])):
            places = own.groupby("entrant", sort=False)["family"]
            if names := [f"{entrant} ({_where(list(found))})" for entrant, found in places]:
                yield f"Significantly {word} than {base}: {_listed(names, '; ')}."


def _where(samples: list[str]) -> str:
    families = [name for name in samples if name not in _POOLS]
    places = [f"in {_listed(families)}"] if families else []
    pools = [text for name, text in _POOLS.items() if name in samples]
    return " and ".join(places + pools[:1])


def _checking(selection: Selection) -> str:
    runs = selection.runs
    counts, answers = runs["verdict"].value_counts(), runs["verdict"].count()
    if not answers:
        return "No run gave an answer."
    unchecked = runs[runs["verdict"] == "unchecked"]["label"].value_counts()
    sentences = [f"Unchecked answers: {unchecked.sum():,} of {answers:,}"]
    if len(unchecked):
        by_entrant = _listed(f"{label}: {count:,}" for label, count in unchecked.items())
        sentences[0] += f" ({by_entrant})"
        sentences.append("Nothing has confirmed these, so they may be wrong")
    elif not selection.alarms:
        sentences.append("No answer is wrong or disputed")
    sentences += [
        f"{verdict.capitalize()}: {counts[verdict]:,}"
        for verdict in ("wrong", "disputed")
        if verdict in counts
    ]
    if certified := runs["certified"].sum():
        sentences.append(f"Certified: {certified:,}")
    return ". ".join(sentences) + "."


def cautions(selection: Selection) -> Iterator[str]:
    runs, boards = selection.runs, selection.boards
    if uneven := sorted(boards[~boards["shared"]]["group"].unique()):
        yield (
            f"Unfinished: in {_listed(uneven)}, entrants have not all run the same boards. They "
            "are compared only on boards that all have run, and in speed-ups that both have. "
            "--exclude leaves out an entrant that will not finish."
        )
    if selection.comparison is not None:
        yield from map(printable, selection.comparison.notes())
    if selection.unmeasured:
        yield f"Left out, as they {selection.lack}: {_listed(selection.unmeasured)}."
    yield from _shared_cores(selection)
    if len(runs.drop_duplicates(["config.time_limit", "config.memory_limit"])) > 1:
        yield "Entrants ran under different limits, and both coverage and PAR2 depend on them."
    if (machines := len(_distinct(runs, "machine."))) > 1:
        yield (
            f"Times come from {machines} different machines, so they may not be comparable. "
            "Counts of conflicts and clauses are."
        )
    if len(_distinct(runs, "versions.")) > 1:
        yield "Runs come from more than one set of versions."
    if undrawn := [name for name in selection.short if not can_draw(name)]:
        yield f"The figures' font cannot draw {_listed(undrawn)}, so they use the key's names."
    if runs["instance"].nunique() > runs["board_hash"].nunique():
        yield "Some boards occur more than once. Each counts once in a family, and once in a pool."
    if boards["group"].nunique() > MOST_FAMILIES:
        yield f"Figures show the first {MOST_FAMILIES} families; tables show all."
    if len(selection.entrants) > MOST_SCATTERED + 1:
        yield f"Scatter plots show the first {MOST_SCATTERED} entrants; --scatter draws any pair."


def _shared_cores(selection: Selection) -> Iterator[str]:
    timed = selection.runs.dropna(subset="cpu_seconds")
    timed = timed[timed["time"] >= LONG_ENOUGH_SECONDS]
    share = timed["cpu_seconds"] / timed["time"]
    starved = share < FULL_CORE
    if (starved.groupby(timed["label"]).mean() > TOLERATED_SHARE_OF_RUNS).any():
        advice = {
            "wall": "Their wall-clock times are inflated; --clock cpu ranks by CPU time.",
            "cpu": "This report ranks by CPU time, but the time limit was by the wall clock.",
            "solver": "The solver's times are inflated; --clock conflicts does not depend on them.",
            "conflicts": "That changes no count of conflicts, but may have added timeouts.",
        }
        yield (
            f"{starved.sum():,} of the {len(timed):,} runs of {LONG_ENOUGH_SECONDS} s or more got "
            f"only a share of a core, {share[starved].median():.0%} at the median: the machine was "
            f"busy, or they waited. {advice[selection.clock]}"
        )


def _distinct(runs: pd.DataFrame, *prefixes: str) -> pd.DataFrame:
    """The distinct rows of the columns with such names."""
    columns = [name for name in runs if name.startswith(prefixes)]
    return runs[columns].dropna(how="all").drop_duplicates()


def environments(runs: pd.DataFrame) -> list[str]:
    nameless = runs.drop(columns="machine.host", errors="ignore")
    return [
        ", ".join(
            f"{name.partition('.')[2]} {cell_text(value)}" for name, value in row.dropna().items()
        )
        for _, row in _distinct(nameless, "versions.", "machine.").iterrows()
    ]
