"""Names short enough for a column of a paper. The report's key spells them out."""

import re
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, count

import pandas as pd

from satcurl.lab.reporting.canvas import can_draw
from satcurl.lab.reporting.latex_text import settable
from satcurl.lab.reporting.table import ReportTable

LONGEST = 15
_WORD = re.compile(r"[^\s/(),]+")


def short_names(stems: Mapping[str, str]) -> dict[str, str]:
    """A short name for each name that is long, or that the figures' font cannot draw.

    Only a name's stem is cut, and not what satcurl added to it. No two names end up the same.
    """
    short = _shortened(list(stems.values()))
    return {name: short[own] + name[len(own) :] for name, own in stems.items() if own in short}


def _shortened(names: Sequence[str]) -> dict[str, str]:
    long = [name for name in dict.fromkeys(names) if len(name) > LONGEST or not can_draw(name)]
    words = _telling_words(long)
    choices = {name: _choices(words[name]) for name in long}
    claims = Counter(choice for own in choices.values() for choice in set(own))
    # A choice that would suit two names tells neither apart.
    taken = {*names, *(choice for choice in claims if claims[choice] > 1)}
    short = {}
    for name in long:
        numbered = (f"no. {number}" for number in count(1))
        free = (each for each in chain(choices[name], numbered) if each not in taken)
        short[name] = next(e for e in free if len(settable(e)) <= LONGEST and can_draw(e))
        taken.add(short[name])
    return short


def key_table(short: Mapping[str, str]) -> ReportTable:
    frame = pd.DataFrame({"short name": short.values(), "stands for": short.keys()})
    note = "The figures and the LaTeX tables use these short names."
    return ReportTable("key", "Key", note, frame, prose="stands for")


def _telling_words(names: list[str]) -> dict[str, list[str]]:
    """In a list of options, such as hits/cpsat/both, those that most lists share tell nothing."""
    words = {name: _WORD.findall(name) or [name] for name in names}
    lists = [name for name in names if "/" in name]
    uses = Counter(word for name in lists for word in set(words[name]))
    for name in lists:
        words[name] = [word for word in words[name] if uses[word] <= len(lists) / 2] or words[name]
    return words


def _choices(words: list[str]) -> list[str]:
    """From the best down. Variants of one entrant tend to differ in their last word."""
    whole, first, last = " ".join(words), words[0], words[-1]
    start = textwrap.shorten(whole, LONGEST, placeholder="…", break_on_hyphens=False)
    # Only a word that is too long by itself is cut.
    return [
        whole,
        start if start != "…" else first[: LONGEST - 1] + "…",
        f"{first}…{last}",
        "…" + last[1 - LONGEST :],
    ]
