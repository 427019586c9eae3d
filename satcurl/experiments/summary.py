"""The table at the end of a bench."""

from collections import defaultdict

from satcurl.experiments.records import OUTCOMES, Alarm, final_outcomes, groups, par2
from satcurl.experiments.store import Record


def summary_lines(records: list[Record], names: dict[str, str], raised: list[Alarm]) -> list[str]:
    cells = defaultdict(list)
    for record, group, outcome in zip(records, groups(records), final_outcomes(records, raised)):
        cells[group, names[record["entrant"]]].append((outcome, par2(record, outcome)))
    scores = {cell: sum(score for _, score in runs) / len(runs) for cell, runs in cells.items()}
    table = [["family", "entrant", "runs", *OUTCOMES, "PAR2 (s)"]]
    for cell in sorted(cells, key=lambda cell: (cell[0], scores[cell])):
        outcomes = [outcome for outcome, _ in cells[cell]]
        counts = [len(outcomes), *map(outcomes.count, OUTCOMES)]
        table.append([*cell, *map(str, counts), f"{scores[cell]:.4f}"])
    widths = [max(map(len, column)) for column in zip(*table)]
    return [
        "  ".join(
            text.ljust(width) if index < 2 else text.rjust(width)
            for index, (text, width) in enumerate(zip(row, widths))
        )
        for row in table
    ]
