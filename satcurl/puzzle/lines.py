"""What one line of a board file is: blank, a title, or cells."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\x1a]")
_SEPARATOR = re.compile(r"[\s,;]+")
_QUOTES = re.compile("[\"'\u2018\u2019\u201c\u201d]")
_PLAIN_ROW = re.compile(r"[0-3 ]+|[.#SGsg ]+")
_PLAIN_DELIMITED_ROW = re.compile(r"[0-3.#SG]([,;\t])(?:[0-3.#SG]\1)*+[0-3.#SG]")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?", re.ASCII)
_WHOLE_NUMBER = re.compile(r"(\d+)(?:[.,]0*)?(?:[eE][-+]?0+)?", re.ASCII)
_WORD = re.compile(r"[^\W\d_]{2,}")
_READS_AS_WORDS = re.compile(r"[^\W\d_]{2}\.?\s|[^\W\x00-\x7f]")
# What spreadsheets, databases and data frames write where a number should be.
_SPREADSHEET_VALUE = re.compile(
    r"[-+<(]?(nan|na|n/a|null|nil|none|inf|true|false|undefined)[>)]?|#n/a|#\S+[!?]|\\n|err:\d+",
    re.IGNORECASE,
)
_CELL_CHARACTERS = "0123.#SGsg"
_AROUND_A_TITLE = ",; \t\xa0\u3000"
_NAME = re.compile(r"Name of board (\d{1,9})( in JSON)?: (.+)")


class Line(NamedTuple):
    """A line with no `tokens` is a title, or blank if it has no `title` either."""

    number: int
    tokens: Sequence[str] = ()
    title: str = ""
    # Empty spreadsheet cells before the first token; one between tokens is the token "".
    indent: int = 0
    delimiter: str | None = None  # between the cells, unless it is spaces or nothing

    def size(self) -> tuple[int, int] | None:
        if len(self.tokens) == 2 and all(map(is_integer, self.tokens)):
            return int(self.tokens[0]), int(self.tokens[1])
        return None

    def as_row(self) -> "Line":
        """A title, split as if it were cells."""
        return _classify_slowly(self.number, self.title, titles=False)


def name_line(number: int, name: str) -> str:
    """The line that names a board after the closing `0 0`, in JSON if reading would alter it."""
    if name and name.isprintable() and name[-1] not in _AROUND_A_TITLE + '"':
        return f"Name of board {number}: {name}"
    import json

    return f"Name of board {number} in JSON: {json.dumps(name)}"


def named_board(title: str) -> tuple[int, str] | None:
    """The number and the name, if `name_line` wrote this title."""
    if not (named := _NAME.fullmatch(title)):
        return None
    number, in_json, name = named.groups()
    if in_json:
        import json

        with suppress(ValueError):  # a damaged name is no reason to lose the boards
            name = json.loads(name) if name.startswith('"') else name
    return int(number), name


def is_integer(token: str) -> bool:
    return token.isascii() and token.isdigit() and len(token) < 100


def is_spreadsheet_value(token: str) -> bool:
    return bool(_SPREADSHEET_VALUE.fullmatch(token))


def could_be_row(line: Line, neighbour: Line, width: int, alphabet: str) -> bool:
    """Whether a line that is mostly not cells has the shape of the rows beside it."""
    tokens = line.tokens
    if not tokens or tokens[-1].endswith(":"):
        return False
    values = sum(map(is_spreadsheet_value, tokens))
    cells = values + sum(len(token) == 1 and token in alphabet for token in tokens)
    if len(tokens) == 1:
        packed = len(neighbour.tokens) == 1
        return bool(values) or (packed and _could_be_packed_row(tokens[0], width, alphabet))
    if len(tokens) != width or line.delimiter != neighbour.delimiter:
        return bool(values or line.delimiter) and 2 * cells > len(tokens)
    # Words and column names differ from each other, and a row has only four kinds of cell.
    repeats = len(set(tokens)) < width
    return repeats or bool(values or (cells and line.delimiter)) or 2 * cells >= width


def _could_be_packed_row(text: str, width: int, alphabet: str) -> bool:
    letters = [letter for letter in text.lower() if letter.isalpha() and letter not in "sg"]
    # Stand-ins for ice and bricks are two letters at most, and no ideographs; more make a word.
    if len(set(letters)) > 2 or "Lo" in map(unicodedata.category, letters):
        return False
    has_ice_or_brick = any(cell in text for cell in alphabet[:2])
    return len(text) == width or (has_ice_or_brick and len(set(letters)) < len(letters))


def classify(text: str, titles: bool) -> Iterator[Line]:
    text = _INVISIBLE.sub("", text) if not text.isascii() or "\x1a" in text else text
    for number, raw in enumerate(text.splitlines(), 1):
        if _PLAIN_ROW.fullmatch(raw):
            yield Line(number, raw.split())
        elif plain := _PLAIN_DELIMITED_ROW.fullmatch(raw):
            yield Line(number, raw.split(plain[1]), delimiter=plain[1])
        elif titles and (named := _NAME.fullmatch(raw)):  # even if the name looks like cells
            yield Line(number, title=raw.rstrip() if named[2] else _trimmed(raw))
        else:
            yield _classify_slowly(number, raw, titles)


def _classify_slowly(number: int, raw: str, titles: bool) -> Line:
    # NFKC turns full-width digits and non-breaking spaces into their ASCII forms.
    text = _QUOTES.sub("", unicodedata.normalize("NFKC", raw)).rstrip(" \t,;")
    text = text.lstrip(" [").rstrip("]") if text.lstrip().startswith("[") else text
    words = [word for word in _SEPARATOR.split(text) if word]
    if not words or words[0].startswith(("```", "~~~")):
        return Line(number)
    if titles and _is_title(words):
        return Line(number, title=_trimmed(raw))
    # Where semicolons or tabs split the cells, a comma may be a decimal comma.
    body = text.strip()
    delimiter = next((mark for mark in ";\t," if mark in body), None)
    fields = text.split(delimiter) if delimiter else [text]
    if delimiter == "\t" and "," in body and not all(map(_NUMBER.fullmatch, body.split())):
        fields = text.split(",")
    indent = next(index for index, field in enumerate(fields) if field.strip())
    tokens = [token for field in fields[indent:] for token in field.split() or [""]]
    plain = {token: _without_decimals(token) for token in set(tokens)}
    return Line(number, [plain[token] for token in tokens], indent=indent, delimiter=delimiter)


def _trimmed(title: str) -> str:
    return title.strip(_AROUND_A_TITLE).strip('"').strip()


def _without_decimals(token: str) -> str:
    whole = _WHOLE_NUMBER.fullmatch(token)
    return whole[1] if whole and len(whole[1]) == 1 else token


def _is_title(words: list[str]) -> bool:
    if all(map(_NUMBER.fullmatch, set(words))):
        return False
    characters = "".join(map(_without_decimals, words))
    # The S and G of a word such as "Stage" are letters, not cells.
    prose = "".join(
        letters for word in words for letters in _WORD.findall(word) if letters.strip("SGsg")
    )
    cells = sum(characters.count(cell) - prose.count(cell) for cell in _CELL_CHARACTERS)
    if 2 * cells == len(characters):
        return bool(_READS_AS_WORDS.search(" ".join(words)))
    return 2 * cells < len(characters)
