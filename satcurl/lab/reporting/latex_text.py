"""Any text as LaTeX that prints it with no package."""

import re
import unicodedata
from string import ascii_letters

# Every TeX has this font in outlines, and it holds all of ASCII, with straight quotes at 13 and 18.
_TYPEWRITER = r"\usefont{OT1}{cmtt}{m}{n}"
_TYPED = {c: rf"\symbol{{{ord(c)}}}" for c in '\\{}$&#^_%~"'} | {
    "'": r"\symbol{13}",
    "`": r"\symbol{18}",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≈": r"$\approx$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{EN DASH}": r"\textendash{}",
    "…": r"\dots{}",
    "“": r"\textquotedblleft{}",
    "”": r"\textquotedblright{}",
}
_ROMAN = {
    **{c: f"{{{_TYPEWRITER}{s}}}" if c.isascii() else s for c, s in _TYPED.items()},
    **{c: "\\" + c for c in "&%#_"},
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's closing \\, these two would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
}
# The accents that pdfLaTeX can set without further packages, as combining characters.
_ACCENTS = set("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327")


def escape(text: str, typed: bool = False) -> str:
    """`typed` text is set in typewriter type, character for character."""
    symbols = _TYPED if typed else _ROMAN
    escaped = "".join(symbols.get(c, c) for c in settable(text))
    if typed:
        return "{" + _TYPEWRITER + re.sub("(?<= ) ", r"\\ ", escaped) + "}"
    return re.sub("-(?=-)", r"-\\kern0pt", escaped)


def settable(text: str) -> str:
    """A character that would stop pdfLaTeX is given by its code point."""

    def known(character: str) -> bool:
        letter, *accents = list(unicodedata.normalize("NFD", character))
        accented = letter in ascii_letters and character < "\u0180" and set(accents) <= _ACCENTS
        return accented or character in _TYPED or character in "ßæÆøØœŒłŁ"

    composed = unicodedata.normalize("NFC", text)
    return "".join(c if c.isascii() or known(c) else f"<U+{ord(c):04X}>" for c in composed)
