"""The manual's commands and snippets, run in order as a reader would run them."""

import doctest
import importlib
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import satcurl
from satcurl.cli.main import COMMANDS
from satcurl.lab.bench.study_file import read_study
from support import EXAMPLE, ROOT, board

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STUDIES = (  # pages that run one
    "README", "comparing-encodings", "experiments", "notebook", "report", "writing-an-encoding"
)  # fmt: skip
# A row of compare's table: its name, size and propagation, and then the solver's four costs.
ROW = re.compile(r"^(\S+(?: +\S?\d\S*){5})(?: +\S+){4}$", re.MULTILINE)
BLOCK = re.compile(r"^(?:<!-- (file|not run): (.+) -->\n)?```(\w+)\n((?s:.*?))^```$", re.MULTILINE)
PICTURES = {
    "plan.svg": "examples/board.txt",
    "long.svg": "examples/long.txt --board 3 --max-throws none",
    "pruning.svg": "examples/board.txt --pruning --prune both",
}


@pytest.fixture(autouse=True)
def as_in_a_checkout(in_empty_folder, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")


def shell(script, check=True):
    ran = subprocess.run(
        ["bash", "-ec", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert not (check and ran.returncode), f"{script}\n{ran.stdout}"
    return ran.stdout


def run_script(text, cli):
    """Plain satcurl commands run in this process, which has already imported their libraries."""
    lines = text.splitlines()
    if not all(re.fullmatch(r"satcurl [\w '=,./-]+", line) for line in lines):
        shell(text)
        return
    for line in lines:
        ran = cli(*shlex.split(line)[1:])
        assert ran.code == 0, f"{line}\n{ran.out}{ran.err}"


def run_console(text):
    for command, expected in re.findall(r"^\$ (.+)\n((?:[^$].*\n)*)", text, re.MULTILINE):
        printed = shell(command, check=False)
        expected, printed = without_costs(expected), without_costs(printed)
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


def without_costs(text):
    """A comparison's costs depend on the machine and on ortools, and so do its columns' widths."""
    if not ROW.search(text):
        return text
    return re.sub(r"([ -])\1+", r"\1", ROW.sub(r"\1", text))


def run_pycon(text, names):
    test = doctest.DocTestParser().get_doctest(text, names, "page", None, 0)
    assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
    names.update(test.globs)


def check_board(text):
    assert satcurl.parse(text) == [board("S.#./.G..")]


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=pytest.mark.slow if page.stem in STUDIES else ())
        for page in PAGES
        if "```" in page.read_text()
    ],
)
def test_the_blocks_of_a_page_run(page, cli):
    names, blocks = {"__name__": "__main__"}, BLOCK.findall(page.read_text())
    assert 2 * len(blocks) == page.read_text().count("```")
    runners = {
        "sh": lambda text: run_script(text, cli),
        "console": run_console,
        "pycon": lambda text: run_pycon(text, names),
        "python": lambda text: exec(compile(text, "<cell>", "exec"), names),
        "board": check_board,
    }
    for directive, argument, language, text in blocks:
        if directive == "file":
            Path(argument).write_text(text)
        elif not directive:
            runners[language](text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    ("page", "example", "most_lines"),
    [
        ("an-encoding", "encoding", 60),
        ("a-pruning-rule", "pruning", 39),
        ("a-strategy", "strategy", 39),
    ],
)
def test_a_tutorial_shows_its_example_file(page, example, most_lines):
    code = Path(f"examples/my_{example}.py").read_text()
    assert code in (ROOT / "docs" / f"writing-{page}.md").read_text()
    assert code.count("\n") <= most_lines


def test_every_json_key_is_described():
    page = (ROOT / "docs" / "commands.md").read_text()
    keys = satcurl.solve(satcurl.read(EXAMPLE)[0]).to_dict()
    assert [key for key in keys if f"`{key}`" not in page] == []


@pytest.mark.parametrize("name", PICTURES)
def test_pictures_are_what_draw_gives(cli, name):
    assert cli("draw", *PICTURES[name].split(), "-o", name).code == 0
    assert Path(name).read_text() == (ROOT / "docs" / "images" / name).read_text()


@pytest.mark.parametrize(
    "commands",
    [
        "solve replay draw list export generate prove verify",
        "crosscheck",
        pytest.param("bench report compare", marks=pytest.mark.slow),
    ],
)
def test_the_examples_in_help_run(cli, commands):
    for command in commands.split():
        for example in importlib.import_module(f"satcurl.cli.{command}").EXAMPLES:
            assert example in cli(command, "--help").out
            if ".toml" not in example:  # a minute long; the next test reads it
                run_script(example, cli)


def test_the_quick_study_is_valid():
    study = read_study(Path("examples/quick.toml"))
    assert len(study.entrants) == 6


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("satcurl ", list(COMMANDS)),
        ("satcurl solve --stra", ["--strategy", "--strategy-param"]),
        ("satcurl solve --prune mu", ["mutex"]),
        ("satcurl solve --backend c", ["cpsat", "cadical"]),
        ("satcurl export --encoding row", ["rowcol"]),
        ("satcurl solve examples/lo", ["examples/long.txt"]),
    ],
)
def test_completion_in_bash(typed, offered):
    printed = shell(
        f"""set +e; eval "$(satcurl completion bash)"
        COMP_LINE='{typed}' COMP_POINT={len(typed)} COMP_TYPE=9
        $(complete -p satcurl | grep -o '_python_argcomplete[a-z_]*') satcurl 2>/dev/null
        echo "${{COMPREPLY[@]}}" """
    )
    assert [
        word for word in printed.split() if word not in ("-h", "--help", "--version")
    ] == offered
