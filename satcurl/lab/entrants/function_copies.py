"""Copies of a user's function: its source for a results folder, and a pickle for a cluster."""

import ast
import inspect
import io
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from satcurl.errors import UsageError
from satcurl.lab.entrants.functions import INCIDENTAL, global_names, library_name, names_of
from satcurl.plugins import Plugin
from satcurl.plugins.libraries import imported_user_modules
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


def pickled(functions: dict[str, Any]) -> bytes:
    """A pickle that needs no user module: cloudpickle copies what the functions use of them."""
    registered = cloudpickle.list_registry_pickle_by_value()
    users = imported_user_modules().items()
    modules = [each for name, each in users if name == each.__name__ and name not in registered]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(stream := io.BytesIO()).dump(functions)
    except Exception as error:
        raise UsageError(
            f"a function uses a value that cannot be sent to the cluster ({error}); "
            "put the function in a file"
        ) from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    return stream.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type(lru_cache(print))) and not library_name(value):
            return _cached, (value.__wrapped__, value.cache_parameters())  # not by its name
        if isinstance(value, ModuleType) and not library_name(value):
            # As state, unlike in cloudpickle, the contents may lead back to the module.
            state = {name: each for name, each in vars(value).items() if name not in INCIDENTAL}
            return ModuleType, (value.__name__,), state
        if isinstance(value, cached_property):  # it holds a lock before Python 3.12
            return cached_property, (value.func,), {"attrname": value.attrname}
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
