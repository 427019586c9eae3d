"""What code would import, and from where, found without running it."""

import ast
import dis
import os
import pathlib
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import resolve_name
from types import CodeType
from typing import Any, NamedTuple

from satcurl.plugins.sources import Source

# All that may be used in working out a path. None of it has a side effect.
_PATH_WORDS = {
    "absolute", "abspath", "dirname", "environ", "expanduser", "fspath", "getenv", "home", "join",
    "joinpath", "normpath", "parent", "parents", "path", "Path", "realpath", "resolve", "with_name",
}  # fmt: skip
_PATH_NODES = (
    ast.Add, ast.Attribute, ast.BinOp, ast.Call, ast.Constant, ast.Div, ast.FormattedValue,
    ast.JoinedStr, ast.Load, ast.Name, ast.Subscript,
)  # fmt: skip
_PATH_NAMES = {"os": os, "pathlib": pathlib, "Path": pathlib.Path, "str": str} | {
    name: function for name, function in vars(os.path).items() if name in _PATH_WORDS
}


class Places(NamedTuple):
    inserted: list[str]  # into sys.path
    appended: list[str]
    loaded: list[str]  # files, through spec_from_file_location


def imported_names(code: CodeType, package: str) -> Iterator[str]:
    """The names that may be modules which the code imports, in its functions too."""
    recent: list[Any] = []
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME":
            level, members = recent[-2:]
            with suppress(ImportError):
                name = resolve_name("." * level + instruction.argval, package)
                yield name
                yield from (f"{name}.{member}" for member in members or ())
        elif instruction.opname != "EXTENDED_ARG":
            recent.append(instruction.argval)
    by_name = not {"import_module", "__import__"}.isdisjoint(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from imported_names(constant, package)
        elif by_name and isinstance(constant, str):
            with suppress(ImportError):
                yield resolve_name(constant, package)


def named_places(source: Source) -> Places:
    """Where the file imports from, as far as it spells that out with constants and `__file__`."""
    places, names = Places([], [], []), {**_PATH_NAMES, "__file__": source.path}
    statements = (
        n for n in ast.walk(ast.parse(source.content)) if isinstance(n, ast.Assign | ast.Call)
    )
    for node in sorted(statements, key=lambda node: (node.lineno, node.col_offset)):
        with suppress(Exception):  # whatever cannot be worked out is no place
            if isinstance(node, ast.Assign):
                names[ast.unparse(node.targets[0])] = _evaluate(node.value, names)
                continue
            called = ast.unparse(node.func)
            for ending, found in zip(
                ("path.insert", "path.append", "spec_from_file_location"), places
            ):
                if called.endswith(ending):
                    found.append(os.path.realpath(_evaluate(node.args[-1], names)))
    return places


def _evaluate(expression: ast.expr, names: dict[str, Any]) -> Any:
    for node in ast.walk(expression):
        unknown = isinstance(node, ast.Attribute) and node.attr not in _PATH_WORDS
        if unknown or not isinstance(node, _PATH_NODES):
            raise ValueError("not a plain path")
    return eval(ast.unparse(expression), {"__builtins__": {}}, names)
