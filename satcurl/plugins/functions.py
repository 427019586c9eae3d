"""The identity of a user's function, and its way to another process."""

import dis
import hashlib
import inspect
import io
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle

from satcurl.plugins.sources import imported_user_modules, is_user_module

_CACHED = type(lru_cache(print))
# Attributes that say where code is, or that Python fills in as it runs.
_INCIDENTAL = {
    "__builtins__", "__cached__", "__dict__", "__doc__", "__file__", "__firstlineno__",
    "__loader__", "__module__", "__path__", "__slotnames__", "__spec__", "__warningregistry__",
    "__weakref__", "_abc_impl",
}  # fmt: skip


class Survey:
    """A walk over a function and all that it uses, down to libraries, which count by name.

    A pickle would not do as an identity. It holds file names, line numbers, random class ids and
    sets in hash order, so the same notebook cell would differ from one run to the next.
    """

    def __init__(self, function: object) -> None:
        self.codes: list[tuple[CodeType, str]] = []  # each with its package
        self._seen: dict[int, tuple[int, object]] = {}
        self._reducers = _Pickler(io.BytesIO()).dispatch_table
        self.digest = self._describe(function)

    def _describe(self, value: object) -> str:
        if value is None or value is ... or type(value) in (bool, float, complex, str, bytes):
            return repr(value)
        if type(value) is int:
            return hex(value)
        if type(value) not in (tuple, frozenset, CodeType):  # which Python shares as it likes
            if id(value) in self._seen:
                return f"@{self._seen[id(value)][0]}"
            self._seen[id(value)] = len(self._seen), value
        parts = ",".join(map(self._describe, self._parts(value)))
        return hashlib.sha256(f"{type(value).__name__}({parts})".encode()).hexdigest()

    def _parts(self, value: Any) -> Iterator[object]:
        if type(value) in (tuple, list):
            yield from value
        elif type(value) is dict:
            # It may be a class's own, which its annotations hold from Python 3.14 on.
            yield from (item for item in value.items() if item[0] not in _INCIDENTAL)
        elif type(value) in (set, frozenset):
            yield from sorted(value, key=lambda member: Survey(member).digest)
        elif isinstance(value, CodeType):
            yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames)
            yield from (value.co_argcount, value.co_kwonlyargcount, value.co_exceptiontable)
        elif name := _in_library(value):
            yield from (name, getattr(value, "__code__", None))
        elif isinstance(value, FunctionType):
            yield from self._function_parts(value)
        elif isinstance(value, type):
            yield from (value.__name__, value.__bases__, *_attributes(vars(value)))
        elif isinstance(value, ModuleType):
            yield from _attributes(vars(value))
        elif isinstance(value, _CACHED):
            yield value.__wrapped__
        else:
            reducer = self._reducers.get(type(value))
            reduced = reducer(value) if reducer else value.__reduce_ex__(4)
            yield from (tuple(part) if isinstance(part, Iterator) else part for part in reduced)

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        code, namespace = function.__code__, function.__globals__
        self.codes.append((code, namespace.get("__package__") or ""))
        yield from (code, function.__defaults__, function.__kwdefaults__)
        yield from _attributes(vars(function))
        yield from _attributes({name: namespace[name] for name in _globals(code) & set(namespace)})
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # not assigned yet
                yield cell.cell_contents


def pickled(function: object) -> bytes:
    """A pickle that needs no user module: cloudpickle copies what the function uses of them."""
    registered = cloudpickle.list_registry_pickle_by_value()
    users = imported_user_modules().items()
    modules = [each for name, each in users if name == each.__name__ and name not in registered]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(stream := io.BytesIO()).dump(function)
        return stream.getvalue()
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED) and not _in_library(value):  # cloudpickle only names these
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, ModuleType) and not _in_library(value):
            # As state, unlike in cloudpickle, the contents may lead back to the module.
            return ModuleType, (value.__name__,), dict(_attributes(vars(value)))
        return super().reducer_override(value)


def _cached(function: Any, parameters: Mapping[str, Any]) -> object:
    return lru_cache(**parameters)(function)


def _in_library(value: Any) -> str | None:
    """The name of a module, class or function that can be imported from a library."""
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
    return f"{home}:{name}" if importable and not users else None


def _attributes(namespace: Mapping[str, object]) -> list[tuple[str, object]]:
    return [(name, namespace[name]) for name in sorted(namespace.keys() - _INCIDENTAL)]


def _globals(code: CodeType) -> set[str]:
    loads = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
    names = {each.argval for each in dis.get_instructions(code) if each.opname in loads}
    return names.union(*(_globals(each) for each in code.co_consts if isinstance(each, CodeType)))
