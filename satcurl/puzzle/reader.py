"""Boards from files and their contents."""

import os

import webencodings

from satcurl.errors import InputError
from satcurl.puzzle.board import Board
from satcurl.puzzle.parser import parse_tables
from satcurl.runtime.files import as_path, read_input

MAX_FILE_MIB = 128


def read(path: str | os.PathLike[str]) -> list[Board]:
    """All boards of a file, or of standard input for "-". Raises InputError."""
    as_path(path, "a board file")
    return parse(*read_input(path, MAX_FILE_MIB))


def parse(text: str | bytes, source: str = "<text>") -> list[Board]:
    """All boards in the contents of a file. `source` names it in messages."""
    if not isinstance(text, str | bytes):
        raise InputError(f"parse takes a file's contents, not {text!r}; read takes its path")
    decoded = webencodings.decode(text, "utf-8")[0] if isinstance(text, bytes) else text
    return [Board(*table) for table in parse_tables(decoded, source)]
