"""The identity of a user's function: a walk over its code and the values that it names.

A pickle would not do. It holds file names, line numbers, random class ids and sets in hash order,
so the same notebook cell would differ from one process to the next.
"""

import copyreg
import dis
import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from satcurl.lab.entrants.hashes import digest
from satcurl.plugins.libraries import is_library, is_user_module

# Attributes that say where code is, or that Python fills in as it runs.
INCIDENTAL = {
    "__builtins__", "__cached__", "__dict__", "__doc__", "__file__", "__firstlineno__",
    "__loader__", "__module__", "__path__", "__slotnames__", "__spec__", "__warningregistry__",
    "__weakref__", "_abc_impl",
}  # fmt: skip
# The objects of these modules are the state of a process, and count by their type alone.
_STATEFUL = {"os", "threading", "weakref", "_weakrefset", "queue", "logging", "ipykernel"}


class Walk:
    """Over a function and all that it uses, down to libraries, which count by name."""

    def __init__(self, function: object) -> None:
        self.values: dict[str, str] = {}  # the hash of each named value that is not code
        self.libraries: set[str] = set()  # the names that it uses of them
        self.caches: list[Any] = []  # those of `functools`
        self._words: set[str] = set()  # all that its code may use as the name of an attribute
        self._modules: list[ModuleType] = []  # the user's
        self._seen: dict[int, tuple[str, object]] = {}
        parts = [self._hash(function)]
        # Of a module only the attributes count that some code names, and each may name more.
        done: set[tuple[str, str]] = set()
        while waiting := {
            (module.__name__, word): vars(module)[word]
            for module in self._modules
            for word in sorted(self._words & vars(module).keys() - INCIDENTAL)
            if (module.__name__, word) not in done
        }:
            done.update(waiting)
            parts += [self._named(".".join(name), value) for name, value in waiting.items()]
        self.hash = digest(parts)

    def _named(self, name: str, value: object) -> str:
        hashed = self._hash(value)
        if not (callable(value) or inspect.ismodule(value) or name.endswith("__")):
            self.values[name] = hashed
        return digest([name, hashed])

    def _attributes(self, owner: Any) -> Iterator[str]:
        for name in sorted(vars(owner).keys() - INCIDENTAL):
            yield self._named(f"{owner.__name__}.{name}", vars(owner)[name])

    def _hash(self, value: object) -> str:
        if value is None or value is ... or type(value) in (bool, float, complex, str, bytes):
            return digest(repr(value))
        if type(value) is int:
            return digest(hex(value))
        if id(value) not in self._seen:
            self._seen[id(value)] = "itself", value
            parts = [type(value).__name__, *map(self._hash, self._parts(value))]
            self._seen[id(value)] = digest(parts), value
        return self._seen[id(value)][0]

    def _parts(self, value: Any) -> Iterator[object]:
        if type(value) in (tuple, list):
            yield from value
        elif type(value) in (dict, type(vars(type))):
            # It may be a class's own, which its annotations hold from Python 3.14 on.
            yield from (item for item in value.items() if item[0] not in INCIDENTAL)
        elif isinstance(value, set | frozenset):
            yield from sorted(value, key=lambda member: Walk(member).hash)
        elif isinstance(value, CodeType):
            self._words.update(value.co_names, (c for c in value.co_consts if isinstance(c, str)))
            self.libraries.update(name for name in value.co_names if name.startswith("satcurl"))
            yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames)
            yield from (value.co_argcount, value.co_kwonlyargcount, value.co_exceptiontable)
        elif name := library_name(value):
            self.libraries.add(".".join(name))
            yield name
        elif isinstance(value, ModuleType):
            self._modules.append(value)
            yield value.__name__
        elif isinstance(value, type):
            yield from (value.__name__, value.__bases__, type(value))
            yield from self._attributes(value)
        elif isinstance(value, property):
            yield from (value.fget, value.fset)
        elif isinstance(value, FunctionType) and not _wraps_for_a_library(value):
            code = value.__code__
            last_first = (
                code.co_varnames[: code.co_argcount][::-1],
                (value.__defaults__ or ())[::-1],
            )
            names = dict(zip(*last_first)) | (value.__kwdefaults__ or {})
            yield code
            for named in (*names.items(), *names_of(value, code).items()):
                yield self._named(*named)
            yield from self._attributes(value)
        elif "__wrapped__" in dir(value):  # such as a cache, or a choice by type
            self.caches += [value] if hasattr(value, "cache_clear") else []
            yield from (value.__wrapped__, getattr(value, "registry", None))
        elif type(value).__module__.partition(".")[0] not in _STATEFUL:
            yield from _contents(value)


def _contents(value: object) -> list[object]:
    """What a pickle would keep of an object. A lock or an open file has nothing."""
    with suppress(Exception):
        reduced = copyreg.dispatch_table.get(type(value), lambda it: it.__reduce_ex__(4))(value)
        return [tuple(part) if isinstance(part, Iterator) else part for part in reduced]
    return [type(value)]


def _wraps_for_a_library(function: FunctionType) -> bool:
    return hasattr(function, "__wrapped__") and is_library(function.__code__.co_filename)


def library_name(value: Any) -> tuple[str, ...] | None:
    """For what can be imported from a library: its module, and its name if it is no module."""
    if isinstance(value, ModuleType):
        home, name = value.__name__, ""
    elif isinstance(value, MethodType | BuiltinMethodType) and not inspect.ismodule(value.__self__):
        home, name = type(value.__self__).__module__, value.__name__  # such as random.shuffle
    elif callable(value) and hasattr(value, "__qualname__"):
        home, name = getattr(value, "__module__", ""), value.__qualname__
    else:
        return None
    module = found = sys.modules.get(home)
    for part in filter(None, name.split(".")):
        found = getattr(found, part, None)
    importable = found is value or (isinstance(value, type) and home == "builtins")
    spec = getattr(module, "__spec__", None)
    users = home in ("__main__", "__mp_main__") or is_user_module(home, spec)
    return tuple(filter(None, (home, name))) if importable and not users else None


def names_of(function: FunctionType, code: CodeType) -> Mapping[str, object]:
    """What the function's closure holds, and its globals as far as the code reads them."""
    known = function.__globals__
    names = {name: known[name] for name in sorted(global_names(code) & known.keys())}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # not assigned yet
            names[name] = cell.cell_contents
    return names


def global_names(code: CodeType) -> set[str]:
    loads = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
    names = {each.argval for each in dis.get_instructions(code) if each.opname in loads}
    inner = (global_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return names.union(*inner) - {"__name__", *INCIDENTAL}
