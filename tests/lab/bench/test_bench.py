"""Running studies: outcomes, records and entrants."""

import json
import os
import platform
from pathlib import Path

import psutil
import pytest

import satcurl
from satcurl.encodings import hits
from satcurl.lab.bench import trial
from satcurl.lab.bench.study_file import read_study
from satcurl.lab.entrants.host import processor
from satcurl.lab.families import known_optimum
from satcurl.lab.families.batch import Batch
from satcurl.lab.families.suites import SUITES, suite
from satcurl.lab.results.folder import read_results
from satcurl.puzzle.writer import contest_text
from satcurl.reach import LEVELS
from satcurl.solving.model import BRANCHINGS
from support import DEEP, EXAMPLE, FOUR, KNOTTY, board, records, with_enough_time

pytestmark = pytest.mark.usefixtures("shared_launcher")


def misbehaving(statement):
    """Only on boards that are wider than a trial's."""
    top = "import os, time\nfrom satcurl.encodings import hits\ndef encode(f, reach):\n"
    return f"{top}    if reach.board.width > 5: {statement}\n    return hits.encode(f, reach)"


def test_the_product_of_repeated_options(cli):
    options = (
        "--encoding hits --encoding table --backend cpsat --backend glucose --amo binary "
        "--amo product --param num_workers=1 --param num_workers=2 --seed 1 --seed 2 --oracle"
    )
    ran = cli("bench", EXAMPLE, "-o", "r", *options.split())
    assert ran.code == 0 and "left out table on glucose" in ran.err
    assert {line.split()[1] for line in ran.out.splitlines()[1:]} == {
        "hits/cpsat/num_workers=1", "hits/cpsat/num_workers=2", "hits/glucose/binary",
        "hits/glucose/product", "table/cpsat/num_workers=1", "table/cpsat/num_workers=2", "oracle",
    }  # fmt: skip
    assert [(run["outcome"], run["throws"]) for run in records()] == [("solved", 6)] * 14
    positions = [run["position"] for run in records()]
    assert positions != sorted(positions)


def test_a_record(cli):
    cli("bench", EXAMPLE, "-o", "r", "--prune", "none")
    [run], [example] = records(), satcurl.read(EXAMPLE)
    solved = json.loads(cli("solve", EXAMPLE, "--prune", "none", "--json").out)
    assert solved.keys() <= run.keys() and run["decided_by"] == solved["decided_by"]
    assert satcurl.read(f"r/boards/{run['board_hash']}.txt") == [example]
    assert run["config"].items() >= {"encoding": "hits", "prune": "none", "time_limit": 60}.items()
    assert {"horizon", "conflicts", "propagations", "deterministic_time"} <= run["calls"][0].keys()
    assert min(run["cpu_seconds"], run["peak_mib"], run["seconds"]["build"], run["variables"]) > 0
    assert run["versions"]["satcurl"] == satcurl.__version__ and run["machine"]["cores"] >= 1
    assert (run["format"], run["oracle"], len(run["source_hash"])) == (2, "agrees", 16)


def outcomes_of(**options):
    """By the encoding's file, or by the command."""
    runs = satcurl.bench(EXAMPLE, "r", **options).records
    return {run.entrant_name or run.config.encoding: run for run in runs}


def test_each_failure_is_its_own_outcome_and_none_stops_the_study(cli, write):
    sources = {
        "grows.py": misbehaving("held = b'x' * (150 << 20); time.sleep(600)"),
        "aborts.py": misbehaving("os.abort()"),
        "exits.py": misbehaving("os._exit(0)"),
        "raises.py": misbehaving("1 / 0"),
        "loses.py": misbehaving("f.clause([])"),
        "chatty.py": misbehaving("print('{', flush=True)"),
    }
    encodings = (f"--encoding={write(name, source)}" for name, source in sources.items())
    ran = cli("bench", EXAMPLE, "-o", "r", "--memory-limit", 100, *encodings)
    assert {run["config"]["encoding"]: run["outcome"] for run in records()} == {
        "grows.py": "memory", "aborts.py": "crash", "exits.py": "crash", "raises.py": "crash",
        "loses.py": "wrong", "chatty.py": "solved",
    }  # fmt: skip
    assert ran.code == 1
    assert "loses.py is wrong" in ran.err and "line 4: ZeroDivisionError" in ran.err


@pytest.mark.slow
def test_a_run_is_stopped_wherever_it_hangs(write, pigeons, monkeypatch):
    monkeypatch.setattr(trial, "LEAST_SECONDS", 0)
    files = [pigeons, write("hangs.py", misbehaving("time.sleep(600)"))]
    runs = outcomes_of(encoding=files, time_limit=0.1)
    assert [run.outcome for run in runs.values()] == ["timeout"] * 2


@pytest.mark.slow
def test_an_import_has_a_limit_of_its_own(monkeypatch):
    """A function's launcher is a fork, so the shorter limits hold there too."""
    monkeypatch.setattr("satcurl.lab.bench.measure.GRACE_SECONDS", 0)
    monkeypatch.setattr(trial, "LEAST_SECONDS", 0)

    def outcome(name, seconds, limit):
        Path(name).write_text(f"import time\ntime.sleep({seconds})\n" + misbehaving("pass"))
        options = {"encoding": name, "prune": lambda *given: LEVELS["mutex"](*given)}
        return satcurl.bench([FOUR], "r", **options, time_limit=limit).records[0].outcome

    # The import always takes longer than the limit, whichever limit this machine needs.
    with_enough_time(lambda s: outcome("slow.py", 1.5 * s, s), "solved".__eq__, seconds=0.1)
    monkeypatch.setattr("satcurl.lab.entrants.entrant.IMPORT_SECONDS", 0.1)
    assert outcome("stalls.py", 600, 0.1) == "timeout"


def test_outside_commands():
    outcomes = {
        "echo 6": "solved", "echo 5": "wrong", "echo 7": "wrong", "echo -1": "wrong",
        "echo 11": "wrong", "echo six": "crash", "sh -c 'echo 6; echo why >&2; exit 1'": "crash",
        "echo 6 RLLULU": "solved", "echo 6 UUUUUU": "wrong", "echo 6 RRLLUULU": "wrong",
    }  # fmt: skip
    runs = outcomes_of(entrants=[{"command": command} for command in outcomes])
    assert {name: run.outcome for name, run in runs.items()} == outcomes
    printed = Path("r", runs["sh -c 'echo 6; echo why >&2; exit 1'"].output).read_text()
    assert printed.split()[3::4] == ["6", "why"] and runs["echo 6"].peak_mib < 10


def test_a_command_s_output_is_cut(monkeypatch):
    monkeypatch.setattr(trial, "LEAST_SECONDS", 0)
    run = with_enough_time(
        lambda seconds: outcomes_of(entrants={"command": "yes 6"}, time_limit=seconds)["yes 6"],
        lambda run: run.output and run.cpu_seconds > 0,
    )
    printed = Path("r", run.output).read_text()
    assert printed.startswith("==> stdout, cut <==\n6\n") and len(printed) < 20_000
    assert run.outcome == "timeout"


def test_satcurl_itself_can_be_timed_as_a_command():
    command = "{python} -m satcurl solve --max-throws {max_throws} --plan --no-check"
    summary = satcurl.bench(EXAMPLE, "r", entrants={"command": command})
    [run] = summary.records
    assert (run.plan, run.uses, summary.unchecked) == ("RLLULU", ("satcurl",), {command: 0})


def test_labels_say_which_entrants_lack_a_technique(cli, write):
    write("plain.py", "from satcurl.encodings import hits\nencode = lambda *a: hits.encode(*a)")
    write("idling.py", "from plain import encode\nIDLE_STEPS = True")
    study = """
        boards = {file = "b.txt"}
        entrants = [
            {encoding = "idling.py", split = [true, false]},
            {encoding = "plain.py"},
            {encoding = "idling.py", idle = false, name = "mine"},
        ]
    """
    write("b.txt", FOUR)
    ran = cli("bench", write("s.toml", study), "-o", "r é", "-j", 1)
    assert set(satcurl.load_results("r é")["label"]) == {
        "idling.py", "idling.py (no splitting)", "plain.py (no idle steps)", "mine"
    }  # fmt: skip
    assert "mine runs with no idle steps" in ran.err and "next: satcurl report 'r é'" in ran.err


def test_what_a_run_started_is_killed_with_it(write, monkeypatch):
    monkeypatch.setattr(trial, "LEAST_SECONDS", 0)
    script = write("peer.sh", "setsid sleep 600 & echo $! >> pids$1; sleep $1; echo 6")

    def outcome(seconds, **limit):
        [run] = outcomes_of(entrants={"command": f"sh {script} {seconds}"}, **limit).values()
        return run.outcome

    started = Path("pids600").exists
    assert outcome(0) == "solved"
    assert with_enough_time(lambda s: outcome(600, time_limit=s), lambda _: started()) == "timeout"
    pids = [int(pid) for file in Path().glob("pids*") for pid in file.read_text().split()]
    assert pids and not any(map(psutil.pid_exists, pids))


def test_cpu_time_covers_the_span_of_the_time(write):
    burn = "began = time.process_time()\nwhile time.process_time() < began + 0.1: pass\n"
    source = f"import time\n{burn}" + misbehaving("time.sleep(0.1)")
    [run] = satcurl.bench([FOUR], "r", encoding=write("e.py", source)).records
    assert run.cpu_seconds < 0.1 <= run.time


def test_the_processor_is_named_by_its_model(write, monkeypatch):
    lines = (
        "Architecture: aarch64",
        "  Model name: Big-1",
        "  BIOS Model name: x",
        "  Model name: Little",
    )
    Path(write("lscpu", "#!/bin/sh\n" + "".join(f"echo '{line}'\n" for line in lines))).chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()))
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    assert processor() == "Big-1 + Little"
    Path("lscpu").unlink()
    assert processor() == platform.machine()


def test_answers_that_nothing_confirms_are_counted_per_entrant(cli, write):
    options = "--max-throws", 50, "--backend", "cpsat", "--backend", "glucose", "-j", 1
    ran = cli("bench", write("b.txt", contest_text([DEEP, FOUR])), "-o", "r", *options)
    head, *rows = map(str.split, ran.out.splitlines())
    assert [row[head.index("unchecked")] for row in rows] == ["1", "1"] and ran.code == 0
    assert "1 of hits/cpsat" in ran.err and "1 of hits/glucose" in ran.err


def test_a_known_optimum_is_an_independent_answer():
    boards = [satcurl.Board(str(DEEP), name="mine optimum=41")]
    summary = satcurl.bench(boards, "r", max_throws=[40, 50], commands="echo 40", jobs=1)
    assert summary.unchecked == {"hits": 0, "echo 40": 0}
    assert [(row.entrant, row.solved, row.wrong) for row in summary.rows] == [
        ("hits", 1, 0), ("echo 40", 0, 1)
    ] * 2  # fmt: skip
    assert "it says 40, but the known optimum says 41" in summary.alarms[0]


def test_entrants_that_disagree_beyond_the_oracle_are_flagged(cli, write):
    command = "echo 42"
    ran = cli("bench", write("b.txt", DEEP), "-o", "r", "--max-throws", 50, "--command", command)
    assert ran.code == 1 and "entrants disagree on b.txt, board 1" in ran.err
    assert list(satcurl.load_results("r").sort_values("position")["outcome"]) == ["solved", "wrong"]


def test_different_throw_limits_are_no_disagreement(cli):
    assert cli("bench", EXAMPLE, "-o", "r", "--max-throws", 5, "--max-throws", 6).code == 0
    assert {run["status"] for run in records()} == {"optimal", "unreachable"}


def test_horizons_relative_to_the_optimum(cli, write):
    file = write("b.txt", contest_text([KNOTTY, FOUR, board("S#G")]))
    offsets = "--horizon-offset", -1, "--horizon-offset", 0
    ran = cli("bench", file, "-o", "r", "--max-throws", "none", "--prune", "none", *offsets)
    assert ran.code == 0 and "left out 1 of 3 boards: they cannot be won" in ran.err
    assert "b, at optimum-1" in ran.out
    assert read_results("r").left_out == {"they cannot be won": 1}
    assert {(run["config"]["split"], run["config"]["idle"]) for run in records()} == {
        (False, False)
    }
    calls = {(call["horizon"], call["answer"]) for run in records() for call in run["calls"]}
    assert calls == {(18, "no plan"), (19, "plan"), (3, "no plan"), (4, "plan")}
    assert [run["outcome"] for run in records()] == ["solved"] * 4


def test_functions_and_their_parameters_from_python():
    def padded(f, reach, spare=0):
        for _ in range(spare):
            f.clause([f.variable(), f.variable()])
        return hits.encode(f, reach)

    options = {"encoding": ["hits", padded], "encoding_params": {"spare": range(0, 6, 5)}}
    remarks = []
    summary = satcurl.bench([FOUR], "r", **options, jobs=1, remark=remarks.append)
    labels = {"hits", "padded(spare=0) (no idle steps)", "padded(spare=5) (no idle steps)"}
    assert {row.entrant for row in summary.rows} == labels
    plain, unpadded, more = (run.variables for run in summary.records)
    assert plain == unpadded == more - 10
    assert remarks == [
        "hits runs without the parameter spare",
        "stored in r/code: padded()",
        "3 of 3 runs to do",
    ]
    assert (
        "<td>padded(spare=5) (no idle steps)</td>" in summary._repr_html_()
        and os.fspath(summary) == "r"
    )
    assert satcurl.bench("r", "again", jobs=1).rows[0].solved == 1
    assert sorted(run["variables"] for run in records("again")) == [plain, unpadded, more]


def test_every_part_of_the_method_is_an_axis(cli, write):
    write(
        "p.py",
        "from satcurl.reach import LEVELS\n"
        "def prune(board, limits, level='none'):\n    return LEVELS[level](board, limits)",
    )
    write(
        "s.py",
        "from satcurl.solving.strategies import STRATEGIES\n"
        "def strategy(search, n=0):\n    STRATEGIES['single'](search)",
    )
    first, second, *_ = BRANCHINGS
    options = (
        "--prune p.py --prune-param level=none --prune-param level=forward --strategy s.py "
        f"--strategy-param n=1 --branching {first} --branching {second} -j 1"
    )
    ran = cli("bench", write("b.txt", FOUR), "-o", "r", *options.split())
    assert {line.split()[1] for line in ran.out.splitlines()[1:]} == {
        f"hits/s.py(n=1)/p.py(level={level})/{order}"
        for level in ("none", "forward")
        for order in (first, second)
    }
    bounds = {(run["config"]["prune_params"]["level"], run["relaxed_bound"]) for run in records()}
    assert bounds == {("none", None), ("forward", 4)}
    study = f"""
        boards = {{file = "b.txt"}}
        [[entrants]]
        prune = "p.py"
        prune_params = {{level = ["none", "forward"]}}
        strategy = "s.py"
        strategy_params = {{n = 1}}
        branching = ["{first}", "{second}"]
    """
    assert "0 of 4 runs" in cli("bench", write("study.toml", study), "-o", "r").err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon_offsets": 0, "strategy": ["ascending", "single"]}, "no strategy runs"),
        ({"seed": 1}, "did you mean seeds"),
        ({"encoding": []}, "the list is empty"),
        ({"encoding": 5}, "unknown encoding 5"),
        ({"encoding": ["hits", "direct"], "encoding_params": {"x": 1}}, "has no parameter 'x'"),
        ({"time_limit": 0, "entrants": {"oracle": True}}, "above 0"),
        ({"retry": "solved"}, "unknown outcome"),
        ({"jobs": 0}, "jobs must be"),
        ({"boards": {"family": "deep"}}, "boards: give the boards as the first argument"),
        ({"commands": "echo 2 | cat"}, "sh -c"),
        ({"entrants": {"command": "true", "build": "true && true"}}, "sh -c"),
        ({"backend": "external", "solver_command": "cat > log"}, "sh -c"),
        ({"entrants": {"command": "true", "build": "echo {seed}"}}, "{seed} is not filled in"),
        ({"backend": "external", "solver_command": "cat {out}"}, "{out} is not filled in"),
        ({"name": " "}, "name: expected one line"),
    ],
    ids=range(15),
)
def test_an_option_acts_or_is_refused(options, message):
    with pytest.raises(satcurl.UsageError, match=message):
        satcurl.bench(EXAMPLE, "r", **options)
    assert not Path("r").exists()


def test_a_second_time_limit_is_refused(cli):
    ran = cli("bench", EXAMPLE, "-o", "r", "--time-limit", 1, "--time-limit", 2)
    assert ran.code == 2 and "a study has one --time-limit" in ran.err


def test_several_values_may_come_in_any_iterable():
    options = {"entrants": {"command": "false"}, "seeds": (seed for seed in (1, 2))}
    assert len(satcurl.bench(EXAMPLE, "r", **options).records) == 2
    for retry in ({"crash"}, iter(["crash"]), {"crash": 1}.keys()):
        satcurl.bench(EXAMPLE, "r", entrants={"command": "false"}, seeds={1}, retry=retry)
    assert len(records()) == 5


def test_a_suite_in_a_study(write):
    study = read_study(Path(write("s.toml", "boards = {suite = 'standard-1', families = 'deep'}")))
    assert [each.boards for each in study.board_sets] == suite("standard-1", ["deep"])
    assert {(each.family, *each.max_throws) for each in study.board_sets} == {("deep", None)}


def test_a_suite_may_be_filtered_by_optimum(write, monkeypatch):
    boards = [Batch("relay", (size,), room=3, count=1) for size in (1, 2, 3)]
    optima = [known_optimum(next(iter(each))) for each in boards]
    monkeypatch.setitem(SUITES, "tiny", boards)
    study = "entrants = {{oracle = true}}\n[boards]\nsuite = 'tiny'\n"
    study += "min_optimum = {}\nmax_optimum = {}"
    [run] = satcurl.bench(write("s.toml", study.format(optima[1], optima[1])), "r").records
    assert run.throws == optima[1]
    with pytest.raises(satcurl.UsageError, match="none with such an optimum"):
        satcurl.bench(write("s.toml", study.format(900, 999)), "r")


BOARDS = "[[boards]]\nfamily = 'random'\n"


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ("time_limit = 3 s", "line 1"),
        ("timelimit = 3\n" + BOARDS, "timelimit: unknown key; did you mean time_limit?"),
        ("time_limit = '3'\n" + BOARDS, "time_limit: expected a whole number or a decimal"),
        ("time_limit = 0\n" + BOARDS, "study.toml: time_limit must be a number above 0"),
        ("seeds = [-1]\n" + BOARDS, "seeds: "),
        ("max_throws = 'all'\n" + BOARDS, "max_throws: "),
        ("seeds = 1", "boards: a study needs"),
        (BOARDS + "file = 'b.txt'", "boards[1]: give either file or family"),
        (BOARDS + "[[boards]]\nfile = 'missing.txt'", "boards[2].file: "),
        ("boards = {suite = 'standard'}", "boards[1].suite: unknown suite"),
        (BOARDS + "densities = [0.3, 30]", "boards[1].densities: "),
        (BOARDS + "[[entrants]]\nencoding = ['hits', 'hots']", "entrants[1].encoding: unknown"),
        (BOARDS + "[[entrants]]\nparams = {workers = 2}", "entrants[1].params: CP-SAT has no"),
        (BOARDS + "[[entrants]]\namo = 'binary'", "entrants[1]: --amo has no effect"),
        (BOARDS + "[[entrants]]\nfamilies = 'deep'", "entrants[1].families: 'deep' is not"),
        (BOARDS + "[[entrants]]\ncommand = 'no-such-peer'", "entrants[1].command: "),
        (BOARDS + "[[entrants]]\noracle = true\nprune = 'none'", "entrants[1].prune: unknown key"),
        (BOARDS + '[[entrants]]\nname = "a\\nb"', "entrants[1].name: expected one line"),
        (BOARDS + 'name = "\\u001b[2J"', "boards[1].name: expected one line"),
    ],
    ids=range(19),
)
def test_a_mistake_in_a_study_file_is_named_before_anything_runs(study, message, cli, write):
    ran = cli("bench", write("study.toml", study), "-o", "r")
    assert ran.code == 2 and "study.toml: " in ran.err and message in ran.err
    assert not Path("r").exists()
