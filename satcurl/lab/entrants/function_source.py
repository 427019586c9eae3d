"""The source of a user's function, as a plug-in file for a results folder."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from satcurl import kit
from satcurl.lab.entrants.functions import global_names, library_name, names_of
from satcurl.plugins import Plugin
from satcurl.plugins.parameters import unwrapped


class Source(NamedTuple):
    text: str  # a plug-in file, which holds none of the values of the user's process
    lacks: list[str]  # the names that it would need in order to run alone


def source_of(plugin: Plugin) -> Source:
    """The function, after the user's functions and classes that it names and their imports."""
    parts: list[str] = []
    lacks = [] if plugin.choice is unwrapped(plugin.choice) else ["the arguments of its partial"]
    seen: set[str] = set()

    def define(name: str, value: Any) -> None:
        if name in seen:
            return
        seen.add(name)
        if found := library_name(value):
            statement = "from {} import {}" if len(found) > 1 else "import {}"
            parts.append(f"{statement.format(*found)} as {name}\n")
        elif name in kit.__all__ and getattr(kit, name) is value:  # a constant, such as TRUE
            parts.append(f"from satcurl.kit import {name}\n")
        elif getattr(value, "__name__", None) == name and (written := _definition(value)):
            for other in written[1].items():
                define(*other)
            parts.append(f"\n\n{written[0]}\n\n")
        else:
            lacks.append(name)

    define(plugin.name, unwrapped(plugin.choice))
    if not lacks:
        parts.append(f"{list(plugin.kind.functions)[plugin.native]} = {plugin.name}\n")
        if plugin.idle_steps:
            parts.append("IDLE_STEPS = True\n")
    return Source("".join(parts), lacks)


def _definition(value: Any) -> tuple[str, dict[str, object]] | None:
    """The text of a `def` or a `class`, if Python can find it, and what that text names."""
    try:
        text = textwrap.dedent(inspect.getsource(value))
        code = compile(text, "", "exec", dont_inherit=True)
        file = Path(inspect.getfile(inspect.unwrap(value)))
        # A file may have been edited since its import. A notebook's cell cannot have been.
        if file.is_file():
            module = compile(file.read_bytes(), file, "exec", dont_inherit=True)
            if not _has_made(ast.parse(text).body[0], value, set(_codes_in(module))):
                return None
    except (OSError, TypeError, SyntaxError, IndexError):
        return None
    # The text of a module or of a lambda's line holds more, and that of a dispatcher holds less.
    dispatches = len(getattr(value, "registry", ())) > 1
    if inspect.ismodule(value) or value.__name__ == "<lambda>" or dispatches:
        return None
    if isinstance(function := inspect.unwrap(value), FunctionType):
        return text, dict(names_of(function, code))
    known = vars(inspect.getmodule(value))
    return text, {name: known[name] for name in sorted(global_names(code) & known.keys())}


def _has_made(node: ast.AST, value: Any, codes: set[CodeType]) -> bool:
    """Whether the value has the code and the constants that a piece of its file now gives."""
    if isinstance(value, property | cached_property):
        value = value.fget if isinstance(value, property) else value.func
    value = inspect.unwrap(value)
    match node:
        case ast.ClassDef(body=body):
            members = ((each, _name_of(each)) for each in body)
            return all(_has_made(each, vars(value).get(name, ...), codes) for each, name in members)
        case ast.FunctionDef() if not isinstance(value, FunctionType):
            return False
        case ast.FunctionDef(args=args):
            written = [*args.defaults, *filter(None, args.kw_defaults)]
            held = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
            same = (_has_made(*pair, codes) for pair in zip(written, held))
            return value.__code__ in codes and len(written) == len(held) and all(same)
        case ast.Assign(value=ast.AST() as made) | ast.AnnAssign(value=ast.AST() as made):
            return _has_made(made, value, codes)
    with suppress(ValueError):
        return not isinstance(value, int | float | str | tuple | None) or bool(
            ast.literal_eval(node) == value
        )
    return True


def _name_of(statement: ast.stmt) -> str:
    targets = (node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
    return getattr(statement, "name", None) or next(targets, "")


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        yield from _codes_in(each) if isinstance(each, CodeType) else ()
