"""Imports go one way, also those inside functions. Those for the type checker alone are free."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from support import ROOT

LAYERS = [
    "version", "errors", "wording", "runtime", "pictures", "puzzle", "formula", "backends", "reach",
    "kit", "encodings", "plugins", "solving", "answers", "exporting", "lab", "families", "checking",
    "certificates", "results", "entrants", "comparing", "inference", "bench", "reporting", "api",
    "__init__", "cli", "__main__",
]  # fmt: skip
FILES = {
    ".".join(("satcurl", *file.relative_to(top).with_suffix("").parts)).removesuffix(
        ".__init__"
    ): file
    for top, folder in ((ROOT / "satcurl", "satcurl"), (ROOT, "encodings"))
    for file in (ROOT / folder).rglob("*.py")
}


def imports(node, package):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = resolve_name("." * node.level + (node.module or ""), package)
        names = (f"{base}.{alias.name}" for alias in node.names)
        yield from (name if name in FILES else base for name in names)
    for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if for_types else ast.iter_child_nodes(node):
        yield from imports(child, package)


@pytest.fixture(scope="module")
def graph():
    """The modules of satcurl that each one imports."""
    return {
        name: FILES.keys() & set(imports(ast.parse(file.read_bytes()), package))
        for name, file in FILES.items()
        for package in [name if file.stem == "__init__" else name.rpartition(".")[0]]
    }


def layer(module):
    """Each package of the laboratory is a layer of its own."""
    return [*module.replace(".lab.", ".").split("."), "__init__"][1]


def crossings(graph, forbidden):
    return sorted(
        f"{name} -> {other}"
        for name, others in graph.items()
        for other in others
        if layer(name) != layer(other) and forbidden(layer(name), layer(other))
    )


def test_every_module_has_its_layer(graph):
    assert {layer(name) for name in graph} == set(LAYERS)


def test_no_module_imports_from_a_higher_layer(graph):
    assert crossings(graph, lambda own, other: LAYERS.index(other) > LAYERS.index(own)) == []


def test_there_are_no_import_circles(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(" <- ".join(error.args[1]))


def test_formulas_and_back_ends_know_no_puzzle(graph):
    blind = ("formula", "backends")
    assert crossings(graph, lambda own, other: own in blind and other == "puzzle") == []


def test_built_in_encodings_use_only_the_kit(graph):
    assert crossings(graph, lambda own, other: own == "encodings" and other != "kit") == []
