"""A user's function as a pickle for a cluster. This needs the `dask` extra."""

import io
from functools import cached_property, lru_cache
from types import ModuleType
from typing import Any

import cloudpickle

from satcurl.errors import UsageError
from satcurl.lab.entrants.functions import INCIDENTAL, library_name
from satcurl.plugins.libraries import imported_user_modules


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
