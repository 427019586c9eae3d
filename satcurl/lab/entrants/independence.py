"""The code on which an entrant's lower bounds rest. Entrants that share none check each other."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import satcurl.encodings
from satcurl.lab.entrants.commands import is_python, text_of, with_neighbours
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.functions import Walk
from satcurl.lab.entrants.inputs import NamedFiles
from satcurl.lab.results.record import ANY_OF_SATCURL
from satcurl.plugins import builtin_names

_IMPORT_OF_ENCODINGS = re.compile(
    r"satcurl\.encodings(?:\.(\w+)| import (\([^)]*\)|.*))|satcurl import [^\n]*encodings"
    r"|satcurl\.encodings"
)
# An import, the program's name as a word of its own, or one of its commands outside a comment.
_USE_OF_SATCURL = re.compile(
    r"""(^|;|-c)\s*(from|import) ([\w, ]+, )?satcurl\b|["'/]satcurl["']|-m satcurl\b"""
    r"|^[^#\n]*\bsatcurl\"? (solve|export)\b",
    re.MULTILINE,
)


def dependencies(
    entrant: Entrant, named: NamedFiles, inputs: Mapping[Path, str], walks: Mapping[str, Walk]
) -> list[str]:
    modules = {file for file in inputs if entrant.plugin_files and is_python(file)}
    sources = named.to_store | (modules - named.beside)
    files = inputs.keys() & {*sources, *with_neighbours(named.scripts)}
    if entrant.kind == "command":
        # Two uses of one installed program share it, but an interpreter does not count.
        files = files or inputs.keys() & named.installed
    files = set(filter(text_of, files))  # an empty `__init__.py` is no shared code
    found = {f"file {each}" for file in files for each in (file.name, inputs[file])}
    if entrant.kind == "command":
        return sorted(found | ({ANY_OF_SATCURL} if _on_satcurl(entrant, named.scripts) else set()))
    options = entrant.options
    texts = [*map(text_of, sources), *(name for walk in walks.values() for name in walk.libraries)]
    if entrant.kind == "solver" and "encoding" not in entrant.plugin_files | entrant.functions:
        texts.append(f"satcurl.encodings.{options['encoding']}")
    for option, walk in walks.items():
        found |= {f"function {options[option]}", f"function {walk.hash}"}
    # The built-in levels build on each other, and a user's rule may build on any of them.
    methods = {
        "pruning": options.get("prune", "none") != "none",
        "checkpoints": options.get("split"),
        "idle steps": options.get("idle"),
    }
    return sorted(found.union(filter(methods.get, methods), *map(_encodings_in, texts)))


def _on_satcurl(entrant: Entrant, scripts: Iterable[Path]) -> bool:
    """Whether a command imports satcurl, or calls it as a program."""
    texts = [" ".join(entrant.words), *map(text_of, with_neighbours(scripts))]
    return any(map(_USE_OF_SATCURL.search, texts))


def encoding_files(uses: Sequence[str]) -> list[str]:
    """The parts of satcurl that hold the built-in encodings among these dependencies."""
    if ANY_OF_SATCURL in uses:
        return ["encodings"]
    return [f"encodings/{name}.py" for name in builtin_names() if f"encoding {name}" in uses]


def _encodings_in(code: str) -> set[str]:
    """The built-in encodings that the code imports, with those that they import in turn."""
    found = set()
    for module, members in _IMPORT_OF_ENCODINGS.findall(code):
        names = set(re.findall(r"\w+", module or members)).intersection(builtin_names())
        found |= set().union(*map(_with_its_imports, names)) or {ANY_OF_SATCURL}
    return found


@cache
def _with_its_imports(name: str) -> frozenset[str]:
    files = (Path(folder, f"{name}.py") for folder in satcurl.encodings.__path__)
    source = text_of(next(filter(Path.is_file, files)))
    source = source.replace("from .", "from satcurl.encodings.")
    imports = re.findall(r"^\s*(?:from|import) .*", source, re.MULTILINE)
    return frozenset({f"encoding {name}", *_encodings_in("\n".join(imports))})
