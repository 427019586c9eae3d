"""A missed inference in the words of the game, laid out beside its board."""

from itertools import zip_longest
from typing import NamedTuple

from satcurl.exporting.names import cell_name, filled_name
from satcurl.lab.checking.layout import WIDTH, paragraph
from satcurl.lab.inference.named_model import IDLE, Fact
from satcurl.lab.inference.ranking import Ranked
from satcurl.puzzle.board import LETTERS, Board
from satcurl.wording import listed

DIRECTIONS = dict(zip(LETTERS, ("up", "right", "down", "left")))
LARGEST_DRAWN_SIDE, MOST_PREMISES = 16, 4


class Words(NamedTuple):
    """For one meaning. Each pair has the words for a fact that is false, and for a true one."""

    fields: tuple[str, ...]
    kinds: tuple[str, str]
    verbs: tuple[str, str]
    sentence: str


CELL, WAY = ("cell",), ("cell", "direction")
WORDS = {
    "at": Words(
        CELL,
        ("where the stone cannot be", "where the stone must be"),
        ("is not", "is"),
        "the stone {verb} on {0} after {last}",
    ),
    "gone": Words(
        CELL,
        ("that a brick still stands", "that a brick is broken"),
        ("still stands", "is broken"),
        "{0} {verb} after {last}",
    ),
    "hit": Words(
        CELL,
        ("that a brick cannot be hit", "that a brick must be hit"),
        ("does not break", "breaks"),
        "{next} {verb} {0}",
    ),
    "end": Words(
        WAY,
        ("where a throw cannot end", "where a throw must end"),
        ("does not run", "runs"),
        "{next} {verb} {1} into {0}",
    ),
    "cross": Words(
        WAY,
        ("that a brick cannot be crossed", "that a brick must be crossed"),
        ("does not slide", "slides"),
        "{next} {verb} {1} onto {0}",
    ),
    "throw": Words(
        (*WAY, "cell"),
        ("that a throw cannot be made", "that a throw must be made"),
        ("does not go", "goes"),
        "{next} {verb} {1} from {0} into {2}",
    ),
    "direction": Words(
        ("direction",),
        ("that a direction is blocked", "that a direction is forced"),
        ("does not go", "goes"),
        "{next} {verb} {0}",
    ),
    "stay": Words(
        CELL,
        ("where the stone cannot wait", "where the stone must wait"),
        ("does not wait", "waits"),
        "the stone {verb} on {0} in {next}",
    ),
    "idle": Words(
        (),
        ("that a step cannot be idle", "that a step must be idle"),
        ("is not", "is"),
        "{next} {verb} idle",
    ),
    "won": Words(
        (),
        ("that the game cannot be won yet", "that the game must be won"),
        ("is not", "is"),
        "the game {verb} won after {last}",
    ),
}


def name_of(fact: Fact, board: Board) -> str:
    """As a variable is named in an explanation or an export, such as "not at(2,r1c3)"."""
    fields = ",".join(f"{{{each}}}" for each in ("step", *WORDS[fact.meaning].fields))
    name = filled_name(board, f"{fact.meaning}({fields})", (fact.step, *fact.key))
    return name if fact.holds else f"not {name}"


def kind_in_words(conclusion: Fact | None) -> str:
    return WORDS[conclusion.meaning].kinds[conclusion.holds] if conclusion else "a contradiction"


def example_lines(ranked: Ranked, stronger: str, has_idle_steps: bool) -> list[str]:
    unit = "step" if has_idle_steps else "throw"
    (board, max_throws, source), miss = ranked.question, ranked.example
    drawn = max(board.width, board.height) <= LARGEST_DRAWN_SIDE
    rows = str(board).split() if drawn else []
    margin = len(rows[0]) + 4 if drawn else 2
    known = [_sentence(each, board, unit) for each in miss.premises]
    concluded = "that these facts contradict each other"
    if miss.conclusion:
        concluded = f"{_sentence(miss.conclusion, board, unit)}: {name_of(miss.conclusion, board)}"
        concluded += f", and goes on to refute these {unit}s" if miss.refuted else ""
    parts = {
        "Question: ": f"can {'this board' if drawn else source} be won in {max_throws} throws?",
        f"{unit.title()}s so far: ": _throws_in_words(dict(sorted(miss.throws)), unit) or "none",
        "Both know: ": listed(known, MOST_PREMISES) or "only the rules",
        f"Only {stronger} concludes: ": concluded,
    }
    wrapped = (paragraph(title + words, width=WIDTH - margin - 2) for title, words in parts.items())
    text = "\n".join(each.replace("\n", "\n  ") for each in wrapped)
    beside = zip_longest(rows, text.splitlines(), fillvalue="")
    return [f"  {row:{margin - 2}}{line}".rstrip() for row, line in beside]


def _throws_in_words(throws: dict[int, str], unit: str) -> str:
    """As a plan is written, unless they leave gaps."""
    if list(throws) == list(range(len(throws))):
        return "".join(throws.values())
    words = DIRECTIONS | {IDLE: "idle"}
    return ", ".join(f"{words[letter]} in {unit} {step + 1}" for step, letter in throws.items())


def _sentence(fact: Fact, board: Board, unit: str) -> str:
    words = WORDS[fact.meaning]
    keys = (
        cell_name(board, value) if field == "cell" else DIRECTIONS[LETTERS[value]]
        for field, value in zip(words.fields, fact.key)
    )
    times = {"last": f"{unit} {fact.step}", "next": f"{unit} {fact.step + 1}"}
    return words.sentence.format(*keys, verb=words.verbs[fact.holds], **times)
