"""Users' encodings, pruning rules and strategies: loading, parameters, identity and travel."""

import json
import random
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import numpy
import pytest

import satcurl
from satcurl.cli.main import build_parser
from satcurl.cli.options import given_options
from satcurl.encodings import hits
from satcurl.kit import Refinement
from satcurl.reach import LEVELS
from satcurl.solving.config import Config
from support import EXAMPLE, FOUR

BOARD = satcurl.read(EXAMPLE)[0]
# Each kind's signature, and a body that leaves the work to a built-in.
KINDS = {
    "encoding": ("encode(f, reach", "from satcurl.encodings.hits import encode as go", "f, reach"),
    "prune": (
        "prune(board, limits",
        "from satcurl.reach import LEVELS; go = LEVELS['both']",
        "board, limits",
    ),
    "strategy": (
        "strategy(search",
        "from satcurl.solving.strategies import single as go",
        "search",
    ),
}


def plugin_text(option="encoding", top="", body="pass", parameters=""):
    """`top` is line 1, and `body` is line 4."""
    signature, imports, arguments = KINDS[option]
    return (
        f"{top}\n{imports}\ndef {signature}{parameters}):\n    {body}\n    return go({arguments})\n"
    )


def tree(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def throws(**options):
    return satcurl.solve(BOARD, **options).throws


@pytest.mark.parametrize("option", KINDS)
def test_a_file_works_where_a_name_does_and_prints_to_standard_error(cli, option):
    text = plugin_text(option, "print('loaded')", "print('size', repr(size))", ", size=1")
    tree({"mine.py": text})
    ran = cli("solve", EXAMPLE, f"--{option}", "mine.py", f"--{option}-param", "size=3", "--json")
    result = json.loads(ran.out)
    assert (result["throws"], result["config"][option]) == (6, "mine.py")
    assert result["config"][f"{option}_params"] == {"size": 3}
    assert ran.err.startswith("loaded\nsize 3\n")


@pytest.mark.parametrize("option", KINDS)
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"top": "1 / 0"}, "mine.py, line 1: ZeroDivisionError"),
        ({"top": "import sys; sys.exit(0)"}, "mine.py, line 1: SystemExit"),
        ({"body": "[][0]"}, "mine.py, line 4: IndexError"),
        ({"body": "if"}, "mine.py, line 4: SyntaxError"),
        ({"body": "import helper; helper.fail()"}, "helper.py, line 2: KeyError"),
        ({"body": "import missing"}, "mine.py, line 4: ModuleNotFoundError"),
        ({"parameters": ", *, size"}, "needs a value for its parameter size"),
    ],
)
def test_a_failure_names_its_file_and_line(cli, option, fault, message):
    tree({"mine.py": plugin_text(option, **fault), "helper.py": "def fail():\n    {}[0]"})
    ran = cli("solve", EXAMPLE, f"--{option}", "mine.py")
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.parametrize("option", KINDS)
def test_a_wrong_choice_is_explained(option):
    tree({"empty.py": ""})
    for choice, message in [
        ("nothing", "choose from"),
        (3, "choose from"),
        ("gone.py", "cannot read"),
        ("empty.py", f" {KINDS[option][0]})"),
        (lambda: None, f"must take the arguments of {KINDS[option][0]}"),
    ]:
        with pytest.raises(satcurl.SatcurlError) as caught:
            throws(**{option: choice})
        assert message in str(caught.value)


def test_a_failing_function_names_its_line():
    def encode(f, reach):
        raise ValueError("no")

    line = encode.__code__.co_firstlineno + 1
    with pytest.raises(satcurl.EncodingError, match=rf"test_plugins.py, line {line}: ValueError"):
        throws(encoding=encode)


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"bound": lambda self, limit: 2.5}, "bound must return a whole number"),
        ({"longest": lambda self, horizon: None}, "longest must return a whole number"),
        ({"unroll": lambda self, *span: []}, "unroll must return a satcurl.kit.Reach"),
        ({"unroll": lambda self, *span: self.base.unroll(1, 2)}, "the 6 steps"),
        ({"refine": lambda self, step, reach: None}, "must be a satcurl.kit.Step"),
        ({"refine": lambda self, step, reach: step._replace(hits=iter(step.hits))}, "sets or"),
        ({"__new__": lambda cls, base: None}, "must return a satcurl.kit.Pruning"),
    ],
)
def test_a_malformed_pruning_is_blamed(methods, message):
    def mine(board, limits):
        return type("Mine", (Refinement,), methods)(LEVELS["mutex"](board, limits))

    with pytest.raises(satcurl.PluginError, match=f"^pruning level mine.*{message}"):
        throws(prune=mine)


def test_a_pruning_needs_nothing_but_unroll():
    def mine(board, limits):
        return SimpleNamespace(unroll=LEVELS["both"](board, limits).unroll)

    result = satcurl.solve(BOARD, prune=mine)
    assert (result.throws, result.relaxed_bound) == (6, None)


def test_a_strategy_that_gives_up_leaves_the_board_undecided():
    result = satcurl.solve(BOARD, strategy=lambda search: search.accept("RRLLUULU"))
    assert (result.status, result.throws, result.answer) == ("feasible", 8, "?")
    assert "returned before the board was decided" in result.reason


def test_a_function_may_be_written_on_cp_sat():
    from satcurl.encodings.table import encode_cp

    assert throws(encoding=encode_cp) == 6
    with pytest.raises(satcurl.UsageError, match="cpsat only"):
        throws(encoding=encode_cp, backend="cadical")


def test_idle_steps_are_refused_beside_encode_cp():
    tree({"mine.py": "from satcurl.encodings.table import encode_cp\nIDLE_STEPS = True"})
    with pytest.raises(satcurl.EncodingError, match="IDLE_STEPS, which needs encode"):
        throws(encoding="mine.py")


def tunable(
    f,
    reach,
    on=True,
    count=2,
    share=0.5,
    word="a",
    free=None,
    mode: Literal["x", "y"] = "x",
    depth: int | None = 1,
    sizes: "tuple[int, ...]" = (),
):
    return hits.encode(f, reach)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("on=false", False),
        ("on=False", False),
        ("on=0", False),
        ("on = TRUE", True),
        ("count=7", 7),
        ("count=-1.5", -1.5),
        ("share=1", 1.0),
        ("word=10", "10"),
        ("word=false", "false"),
        ("free=10", 10),
        ("free=false", False),
        ("free=a=b", "a=b"),
        ("mode=y", "y"),
        ("depth=none", None),
        ("sizes=1,2", (1, 2)),
    ],
)
def test_a_typed_value_gets_its_parameters_type(typed, value):
    name = typed.partition("=")[0].strip()
    args = build_parser("solve").parse_args(["solve", "--encoding-param", typed])
    config = Config(encoding=tunable, **given_options(args))
    for each in (config, Config(encoding=tunable, encoding_params=config.encoding_params)):
        assert repr(each.loaded_encoding.function.keywords[name]) == repr(value)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"of": True}, "no parameter 'of'; choose from on, count, share"),
        ({"reach": 1}, "no parameter 'reach'"),
        ({"on": "maybe"}, "must be bool"),
        ({"on": 2}, "must be bool"),
        ({"count": "many"}, "must be int"),
        ({"depth": 1.5}, "must be int"),
        ({"mode": "z"}, "'x', 'y'"),
        ({"free": object()}, "plain data"),
        ({"share": float("inf")}, "finite number"),
        ("on=false", "must be a dictionary"),
    ],
)
def test_a_wrong_parameter_is_refused(params, message):
    with pytest.raises(satcurl.UsageError, match=message):
        throws(encoding=tunable, encoding_params=params)


def test_helpers_of_the_same_name_do_not_mix(capsys, monkeypatch):
    body = "import helper; print(helper.NAME, early.NAME)"
    for option in KINDS:
        text = plugin_text(option, "import helper as early", body)
        tree({f"{option}/mine.py": text, f"{option}/helper.py": f"NAME = {option!r}"})
    tree({"host/helper.py": "NAME = 'host'"})
    monkeypatch.syspath_prepend("host")
    path, hosts = list(sys.path), __import__("helper")
    try:
        assert throws(**{option: f"{option}/mine.py" for option in KINDS}) == 6
    finally:
        assert sys.modules.pop("helper") is hosts
    assert capsys.readouterr().err.splitlines() == [
        "prune prune",
        "strategy strategy",
        "encoding encoding",
    ]
    assert sys.path == path


def test_a_file_beside_a_plugin_hides_no_library():
    tree({"mine.py": plugin_text(body="import colorsys"), "colorsys.py": "1 / 0"})
    assert throws(encoding="mine.py") == 6


ADD_LIB = "import sys, pathlib; sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / 'lib'))"
BY_PATH = (
    "import importlib.util as u, os; folder = os.path.dirname(__file__); "
    "spec = u.spec_from_file_location('any', os.path.join(folder, '..', 'lib', 'helper.py')); "
    "spec.loader.exec_module(u.module_from_spec(spec))"
)
SAYS = "print('version 1')"
# The top and the body of a/mine.py, the file that says its version, and other files.
IMPORTS = {
    "beside": ("import helper", "pass", "a/helper.py", {}),
    "in a function": ("", "import helper", "a/helper.py", {}),
    "by name": ("import importlib", "importlib.import_module('helper')", "a/helper.py", {}),
    "another folder": (ADD_LIB, "import helper", "lib/helper.py", {}),
    "another folder, in a function": ("", f"{ADD_LIB}; import helper", "lib/helper.py", {}),
    "by its path": (BY_PATH, "pass", "lib/helper.py", {}),
    "by its path, in a function": ("", BY_PATH, "lib/helper.py", {}),
    "on the path": ("", "import helper", "path/helper.py", {}),
    "through another": (
        "import first",
        "first.go()",
        "a/second.py",
        {"a/first.py": "def go(): import second"},
    ),
    "package": (
        "",
        "from rules import outer",
        "a/rules/inner.py",
        {"a/rules/__init__.py": "", "a/rules/outer.py": "from . import inner"},
    ),
    "namespace package": ("", "import rules.deep.inner", "a/rules/deep/inner.py", {}),
}


@pytest.mark.parametrize("case", IMPORTS)
def test_an_edit_to_an_import_counts_from_the_next_call(capsys, monkeypatch, case):
    top, body, file, others = IMPORTS[case]
    tree({"a/mine.py": plugin_text(top=top, body=body), file: SAYS, **others})
    monkeypatch.syspath_prepend("path")
    assert throws(encoding="a/mine.py") == 6
    tree({file: SAYS.replace("1", "22")})
    assert throws(encoding="a/mine.py") == 6
    assert list(dict.fromkeys(capsys.readouterr().err.splitlines())) == ["version 1", "version 22"]


def test_a_file_runs_once_until_something_that_it_read_changes(capsys):
    tree({"mine.py": plugin_text(top="print(open('data').read())"), "data": "one"})
    assert throws(encoding="mine.py") == throws(encoding="mine.py") == 6
    tree({"data": "other"})
    assert throws(encoding="mine.py") == 6
    assert capsys.readouterr().err == "one\nother\n"


def test_a_seed_holds_with_a_limit_and_with_jobs(capfd):
    tree(
        {"mine.py": plugin_text(top="import random; random.seed(0)", body="print(random.random())")}
    )
    for options in ({}, {"time_limit": 60}, {"jobs": 2}):
        list(satcurl.solve_many([FOUR] * 2, encoding="mine.py", strategy="single", **options))
        assert capfd.readouterr().err.count(str(random.Random(0).random())) == 2


def test_a_function_draws_the_caller_s_random_numbers_with_a_limit_too(capsys):
    def encode(f, reach):
        print(random.random())
        return hits.encode(f, reach)

    drawn = []
    for limit in (None, 60):
        random.seed(0)
        list(satcurl.solve_many([FOUR] * 2, encoding=encode, time_limit=limit))
        drawn.append(capsys.readouterr().err.split())
    assert drawn[0] == drawn[1] == [str(random.Random(0).random())] * 2


def test_a_file_s_suffix_may_be_in_capitals():
    tree({"MINE.PY": plugin_text()})
    assert throws(encoding="MINE.PY") == 6


@pytest.mark.parametrize("backend", ["cpsat", "cadical"])
def test_an_encoding_may_give_numpy_s_arrays_and_integers(backend):
    def encode(f, reach):
        spare = numpy.array([f.variable(), f.variable()])
        for state in (f.clause, f.at_most_one, f.exactly_one, f.one_of, partial(f.at_most, 1)):
            state(spare)
            state(list(spare))
        f.implies(spare[0], -spare[1:])
        return hits.encode(f, reach)

    assert throws(encoding=encode, backend=backend) == 6


def test_list_shows_a_user_s_plugins_with_their_parameters(cli):
    tree({"mine.py": plugin_text("prune", '"""My rule."""', parameters=", slack=2, on=True")})
    assert "slack=2 on=true" in cli("list", "--prune", "mine.py").out
    catalog = json.loads(cli("list", "--prune", "mine.py", "--json").out)
    assert catalog["pruning"][-1] == {
        "name": "mine.py",
        "summary": "My rule",
        "default": False,
        "parameters": {"slack": 2, "on": True},
    }
    assert [entry["default"] for entry in catalog["branching"]].count(True) == 1
