"""A plug-in's parameters: the arguments of its function after those that satcurl passes."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from inspect import Parameter
from typing import Any

from satcurl.errors import UsageError

_WORDS = {"true": True, "false": False, "none": None}


class Typed(str):
    """A value from the command line, which may stand for a number, a truth value or a list."""


def parameters_of(function: Callable[..., Any], passed: int) -> dict[str, Parameter]:
    """Raises TypeError if the function does not take `passed` arguments."""
    try:
        signature = inspect.signature(function, eval_str=True)
    except (NameError, AttributeError, SyntaxError):  # an annotation for the type checker alone
        signature = inspect.signature(function)
    taken = signature.bind_partial(*[None] * passed).arguments
    return {
        name: each
        for name, each in signature.parameters.items()
        if name not in taken and each.kind is not Parameter.VAR_POSITIONAL
    }


def arguments_for(
    parameters: Mapping[str, Parameter], given: Mapping[str, Any], owner: str
) -> dict[str, Any]:
    """The given values, each of its parameter's type. Raises UsageError."""
    named = {name: p for name, p in parameters.items() if p.kind is not Parameter.VAR_KEYWORD}
    rest = next((p for name, p in parameters.items() if name not in named), None)
    arguments = {}
    for name, value in given.items():
        if (parameter := named.get(name, rest)) is None:
            valid = f"choose from {', '.join(named)}" if named else "it takes none"
            raise UsageError(f"{owner} has no parameter {name!r}; {valid}")
        arguments[name] = _convert(value, parameter, f"the parameter {name} of {owner}")
    return arguments


def plain(value: object) -> Any:
    """The value as JSON would hold it. Raises TypeError."""
    import msgspec

    return msgspec.json.decode(msgspec.json.encode(value))


def _convert(value: Any, parameter: Parameter, what: str) -> Any:
    import msgspec

    wanted = _type_of(parameter)
    if type(value).__module__ == "numpy":
        value = value.tolist()
    readings = [value]
    if isinstance(value, str):
        text, meant = str(value), _literal(value)
        readings = [meant, text] if isinstance(value, Typed) else [text, meant]
    for reading in readings:
        with suppress(msgspec.ValidationError, TypeError):
            converted = msgspec.convert(reading, wanted, strict=wanted is not bool)
            plain(converted)
            return converted
    if wanted is Any:
        raise UsageError(
            f"{what} must be plain data, such as a number or a text, not {value!r}; "
            "give anything else with functools.partial"
        )
    raise UsageError(f"{what} must be {inspect.formatannotation(wanted)}, not {value!r}")


def _type_of(parameter: Parameter) -> Any:
    """The annotation, or else the type of the default."""
    annotation, kind = parameter.annotation, type(parameter.default)
    if annotation is not Parameter.empty and not isinstance(annotation, str):
        return annotation | None if parameter.default is None else annotation
    if kind in (int, float):
        return int | float if kind is int else float
    return kind if kind in (bool, str, tuple, list) else Any


def _literal(text: str) -> object:
    import ast

    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return str(text)
