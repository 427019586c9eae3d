"""Plug-ins: encodings, pruning rules and strategies, each built in, a file or a function."""

from satcurl.plugins.choosing import Choice, choose, unpack
from satcurl.plugins.kinds import ENCODING, PRUNING, Kind, builtin_names
from satcurl.plugins.plugin import Plugin, load, load_encoding

__all__ = [
    "ENCODING",
    "PRUNING",
    "Choice",
    "Kind",
    "Plugin",
    "builtin_names",
    "choose",
    "load",
    "load_encoding",
    "unpack",
]
