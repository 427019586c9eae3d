"""What a study found, and what limits it, in sentences computed from the data."""

from collections.abc import Iterator

import pandas as pd

from satcurl.lab.comparing.columns import CONFLICTS, SOLVER_TIME
from satcurl.lab.comparing.comparison import Comparison
from satcurl.lab.comparing.sentences import MOST_NAMED, WORDS, busy_machine, quoted, ranking_text
from satcurl.lab.comparing.statistics import SIGNIFICANCE, Costs, boards_needed
from satcurl.lab.reporting.canvas import can_draw
from satcurl.lab.reporting.figures import MOST_FAMILIES, MOST_SCATTERED
from satcurl.lab.reporting.runs import printable
from satcurl.lab.reporting.selection import Clock, Selection
from satcurl.lab.reporting.speedups import ALL, BEYOND_PRUNING
from satcurl.lab.reporting.table import cell_text
from satcurl.lab.reporting.tables import scores
from satcurl.wording import listed

_WHEN_BUSY = {
    "wall": "Their wall-clock times are inflated; --clock cpu ranks by CPU time.",
    "cpu": "This report ranks by CPU time, but the time limit was by the wall clock.",
    "solver": "The solver's times are inflated; --clock conflicts does not depend on them.",
    "conflicts": "That changes no count of conflicts, but may have added timeouts.",
}
_BY_TIME = ("speed", "faster", "slower")
_BY_CONFLICTS = ("conflicts", "fewer conflicts", "more conflicts")
_POOLS = {ALL: "over all families", BEYOND_PRUNING: "where the gap is above 0"}


def findings(selection: Selection, speedups: pd.DataFrame | None) -> list[str]:
    """The most telling comes first: who solved more, or else who was cheaper."""
    if (comparison := selection.comparison) is not None:
        found = [*_rankings(selection, comparison), *comparison.verdicts, _checking(selection)]
        return list(map(printable, found))
    found = [*_who_solved_most(selection)]
    place = 0 if selection.runs["solved"].all() else len(found)
    found[place:place] = [
        *_ranking(selection, selection.boards, selection.unit),
        *_free_boards(selection),
    ]
    if speedups is not None:
        found += _differences(speedups, selection.clock)
    return [*found, _checking(selection)]


def _ranking(selection: Selection, boards: pd.DataFrame, cost: str) -> Iterator[str]:
    """Of the entrants that ran the same families as the baseline, on the boards that all ran."""
    base, families = selection.baseline, boards.groupby("label")["group"].agg(frozenset)
    alike = boards["label"].map(families) == families.get(base)
    boards = boards[alike & boards["shared"] & ~boards["label"].isin(selection.in_doubt)]
    wide = boards.pivot(index=["group", "board_hash"], columns="label")
    costs = {
        entrant: Costs(wide["least_cost", entrant].to_numpy(), wide["cost", entrant].to_numpy())
        for entrant in set(boards["label"])
    }
    if base in costs and len(costs) > 1 and boards["cost"].any():
        numbers = wide.index.get_level_values("board_hash").factorize()[0]
        yield ranking_text(cost, base, costs, selection.floor, numbers)


def _rankings(selection: Selection, comparison: Comparison) -> Iterator[str]:
    """One for each family's refutations."""
    cost = CONFLICTS if selection.clock == "conflicts" else SOLVER_TIME
    refutations = selection.runs[selection.runs["horizon_offset"] < 0]
    for block in comparison.blocks:
        groups = refutations["group"][refutations["family"] == block.family]
        boards = selection.boards[selection.boards["group"].isin(groups)]
        words = selection.unit if selection.clock in ("wall", "cpu") else WORDS[cost][0]
        for text in _ranking(selection, boards, f"{words} to refute"):
            yield comparison.about(block, text)


def _free_boards(selection: Selection) -> Iterator[str]:
    free = selection.boards[selection.boards["cost"] == 0].groupby(["group", "board_hash"]).size()
    if count := (free > 1).groupby("board_hash").any().sum():
        who = "pruning or presolve" if selection.clock == "conflicts" else "pruning"
        yield (
            f"On {count:,} of {selection.boards['board_hash'].nunique():,} boards, two or more "
            f"entrants took 0 {selection.unit}, as when {who} decides a board. Two costs of 0 "
            "are a tie, which draws a ratio towards 1. satcurl compare leaves the work to the "
            "encodings."
        )


def _who_solved_most(selection: Selection) -> Iterator[str]:
    def leaders(own: pd.DataFrame) -> str:
        most, boards = own["solved"].max(), own["boards"].max()
        tied = own[own["solved"] > most - 1e-9].sort_values("PAR2").index
        count = f"{cell_text(most)} of {boards:,} boards"
        if not most:
            return f"no entrant solved any of {boards:,} boards"
        if len(own) == 1:
            return f"{quoted(tied[0])} solved {count}"
        if len(tied) == 1:
            return f"{quoted(tied[0])} solved the most, {count}"
        who = quoted(*tied) if len(tied) == 2 else f"{len(tied)} entrants"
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
        parts = (f"{leaders(own)} in {name}" for name, own in by_family.items())
        yield f"By family: {listed(parts, MOST_NAMED, '; ')}."


def _differences(speedups: pd.DataFrame, clock: Clock) -> Iterator[str]:
    measure, better, worse = _BY_CONFLICTS if clock == "conflicts" else _BY_TIME
    level = f"sign test with Holm's correction, p < {SIGNIFICANCE}"
    speedups = speedups.rename(columns={"faster": "won", "slower": "lost"})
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
        wins = rows["won"] > rows["lost"]
        for word, own in ((better, rows[wins]), (worse, rows[~wins])):
            places = own.groupby("entrant", sort=False)["family"]
            if names := [f"{quoted(each)} ({_where(list(found))})" for each, found in places]:
                yield f"Significantly {word} than {quoted(base)}: {listed(names, MOST_NAMED)}."


def _where(samples: list[str]) -> str:
    families = [name for name in samples if name not in _POOLS]
    places = [f"in {listed(families, MOST_NAMED)}"] if families else []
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
        by_entrant = listed((f"{label}: {n:,}" for label, n in unchecked.items()), MOST_NAMED)
        sentences[0] += f" ({by_entrant})"
        sentences.append("Nothing has confirmed these, so they may be wrong")
    elif not selection.alarms:
        sentences.append("No answer is wrong or disputed")
    sentences += [
        f"{each.capitalize()}: {counts[each]:,}" for each in ("wrong", "disputed") if each in counts
    ]
    if certified := runs["certified"].sum():
        sentences.append(f"Certified: {certified:,}")
    return ". ".join(sentences) + "."


def cautions(selection: Selection) -> Iterator[str]:
    runs, boards = selection.runs, selection.boards
    if uneven := sorted(boards[~boards["shared"]]["group"].unique()):
        yield (
            f"Unfinished: in {listed(uneven, MOST_NAMED)}, entrants have not all run the same "
            "boards. Only boards that all have run are compared, or for a pair, that both have. "
            "--exclude leaves out an entrant that will not finish."
        )
    if (comparison := selection.comparison) is not None:
        yield from map(printable, [*comparison.notes(), *comparison.block_notes])
    if selection.unmeasured:
        yield f"Left out, as they {selection.lack}: {listed(selection.unmeasured, MOST_NAMED)}."
    yield from busy_machine(selection.records, _WHEN_BUSY[selection.clock])
    limits = runs.drop_duplicates(["config.time_limit", "config.memory_limit"])
    if len(limits) > 1 and comparison is None:  # its captions state the limits
        yield "Entrants ran under different limits, and both coverage and PAR2 depend on them."
    if (machines := len(_distinct(runs, "machine."))) > 1:
        yield (f"Times come from {machines} different machines, so they may not be comparable.")
    if len(_distinct(runs, "versions.")) > 1:
        yield "Runs come from more than one set of versions."
    if undrawn := [name for name in selection.short if not can_draw(name)]:
        yield f"The figures' font cannot draw {quoted(*undrawn)}, so they use the key's names."
    if runs["instance"].nunique() > runs["board_hash"].nunique():
        yield "Some boards occur more than once. Each counts once in a family, and once in a pool."
    if boards["group"].nunique() > MOST_FAMILIES:
        yield f"Figures show the first {MOST_FAMILIES} families; tables show all."
    if len(selection.entrants) > MOST_SCATTERED + 1:
        yield f"Scatter plots show the first {MOST_SCATTERED} entrants; --scatter draws any pair."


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
