import json
import resource
import shutil
from pathlib import Path
from random import Random

import pytest
from pysat.solvers import Glucose42

import satcurl
from satcurl.errors import Stopped
from satcurl.lab.certificates import formulas, proof_checker, prospects
from satcurl.lab.certificates.certificate import Claim
from satcurl.lab.certificates.clauses import as_lists, flatten
from satcurl.lab.certificates.prover import refute
from satcurl.lab.families.makers import deep
from satcurl.lab.results.folder import read_results
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.writer import contest_text
from satcurl.runtime.limits import Limits
from support import DATA, DEEP, EXAMPLE, KNOTTY, ROOT, RULES, board, random_boards, start

STORED = DATA / "certificate-v1"


@pytest.fixture
def certificate():
    shutil.copytree(STORED, "c")
    return next(Path("c").glob("*.json"))


@pytest.fixture(params=["compiled", "python"])
def engine(request, monkeypatch):
    if request.param == "python":
        monkeypatch.setattr(proof_checker, "compiled", None)
    elif not proof_checker.compiled:
        pytest.skip("the compiled engine has no wheel for this platform")


def satisfiable(clauses):
    with Glucose42(bootstrap_with=as_lists(clauses)) as glucose:
        return glucose.solve()


def accepted(clauses, lines):
    try:
        proof_checker.check_proof(flatten(clauses), "\n".join(lines).encode())
    except satcurl.CheckFailed:
        return False
    return True


def random_clause(rng, variables, longest):
    chosen = rng.sample(range(1, variables + 1), rng.randint(1, longest))
    return [rng.choice((1, -1)) * variable for variable in chosen]


def line(clause):
    return " ".join(map(str, [*clause, 0]))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_reference_formula_is_satisfiable_exactly_when_a_plan_exists(version):
    for each in [*random_boards(120, seed=7, largest=6), KNOTTY]:
        best = fewest_throws(each, None)
        for horizon in (best - 1, best, best + 2) if best else (None,):
            clauses = formulas.reference(Claim(each, horizon, None, version), Limits())
            assert satisfiable(clauses) == bool(best and best <= horizon), str(each)


def test_no_random_proof_refutes_a_satisfiable_formula(engine):
    rng, refuted = Random(0), 0
    for _ in range(250):
        clauses = [random_clause(rng, 4, 3) for _ in range(rng.randint(3, 12))]
        known, lines = list(clauses), []
        # A proof grows by each step that the checker passes, as a forger's would.
        for _ in range(25):
            if rng.random() < 0.3:
                lines.append("d " + line(rng.choice(known)))
                continue
            lemma = random_clause(rng, 6, 2) * rng.choice((1, 1, 2))  # 5 and 6 are fresh
            try:
                proof_checker.check_proof(
                    flatten(clauses), "\n".join([*lines, line(lemma)]).encode()
                )
            except satcurl.CheckFailed as failure:
                if "never derives" not in str(failure):
                    continue
            known.append(lemma)
            lines.append(line(lemma))
        if accepted(clauses, [*lines, "0"]):
            assert not satisfiable(flatten(clauses)), (clauses, lines)
            refuted += 1
    assert 30 < refuted < 220


def test_deletions_and_comments_are_ignored(engine):
    clauses = [[1, 2], [1, -2], [-1, 2], [-1, -2]]
    assert accepted(clauses, ["c made by hand", "d 1 2 0", "d -1", "2 0 1 0", "0"])
    assert not accepted(clauses, ["0"])
    assert not accepted([[1]], ["1 -2 0", "2 0", "0"])


def test_a_rat_step_or_a_torn_clause_spoils_a_good_proof(engine):
    clauses = [[1, 2], [1, -2], [-1, 2], [-1, -2], [3, 4]]
    assert accepted(clauses, ["1 0", "0"])
    assert not accepted(clauses, ["3 0", "1 0", "0"])
    assert not accepted(clauses, ["1 0", "0", "2"])


def test_a_failed_certificate_does_not_cover_a_required_board():
    satcurl.prove(EXAMPLE, "c").boards[0].path.with_suffix(".drat").unlink()
    assert satcurl.verify("c", EXAMPLE).missing == [1]


@pytest.mark.parametrize("limit", [10, "none", 0])
def test_prove_then_verify(limit, cli, write):
    # One throw, no plan, ten throws, eleven and nineteen.
    drawings = [drawing for drawing, _ in (*RULES[:2], *RULES[-2:])]
    file = write("b.txt", contest_text([*map(board, drawings), KNOTTY]))
    proved = cli("prove", file, "-o", "c", "--max-throws", limit, "--jobs", 2)
    assert (proved.code, proved.out) == (0, cli("solve", file, "--max-throws", limit).out)
    assert all(proof.with_suffix(".cnf").exists() for proof in Path("c").glob("*.drat"))
    verified = cli("verify", "c", "--boards", file, "--max-throws", limit, "--jobs", 2)
    assert verified.code == 0 and verified.out.endswith("5 of 5 certificates verified\n")
    assert cli("verify", "c", "--boards", EXAMPLE).code == 1


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_certificate_still_verifies_against_its_own_formula(version, engine, cli):
    ran = cli("verify", DATA / f"certificate-v{version}")
    assert ran.code == 0
    assert ran.out.splitlines()[0].endswith("verified: 8 (URURDUUR) is the fewest throws")


@pytest.mark.parametrize(
    "change",
    [
        {"throws": 7},
        {"plan": "UUUUUUUU"},
        {"plan": None, "throws": None},
        {"plan": None, "throws": None, "max_throws": -1},
        {"max_throws": 7},
        {"max_throws": "ten"},
        {"max_throws": 10.5},
        {"plan": list("URURDUUR")},
        {"board": ["S.G"]},
        {"board": 5},
        {"plan": 8},
    ],
    ids=str,
)
def test_a_changed_claim_fails(change, certificate, cli):
    certificate.write_text(json.dumps(json.loads(certificate.read_text()) | change))
    assert cli("verify", "c").code == 1


def test_a_winning_plan_that_is_not_the_shortest_fails(cli):
    cli("prove", "-o", "c", stdin="G.S.#")
    claim = next(Path("c").glob("*.json"))
    claim.write_text(json.dumps(json.loads(claim.read_text()) | {"plan": "RL", "throws": 2}))
    ran = cli("verify", "c")
    assert ran.code == 1 and "does not refute" in ran.out


@pytest.mark.parametrize(
    "proof", [b"", b"0\n", b"no proof", b"\xff\x00", b"99999999999 0\n0\n", None]
)
def test_a_damaged_proof_fails_even_beside_a_formula_that_it_refutes(proof, certificate, cli):
    certificate.with_suffix(".cnf").write_text("p cnf 1 2\n1 0\n-1 0\n")
    drat = certificate.with_suffix(".drat")
    drat.unlink() if proof is None else drat.write_bytes(proof)
    assert cli("verify", "c").code == 1


def test_a_changed_formula_is_not_used_but_is_mentioned(certificate, cli):
    certificate.with_suffix(".cnf").write_text("p cnf 1 1\n1 0\n")
    ran = cli("verify", "c")
    assert ran.code == 0 and "the stored .cnf is not the formula checked" in ran.out


def test_nothing_to_verify_is_no_success(certificate, cli):
    certificate.write_text(json.dumps(json.loads(certificate.read_text()) | {"format": 99}))
    assert "upgrade satcurl" in cli("verify", "c").err
    certificate.unlink()
    assert cli("verify", "c").code == 1
    Path("empty").mkdir()
    assert cli("verify", "empty").code == cli("verify", "nowhere").code == 2


def test_a_wrong_claim_gets_no_certificate(cli, write):
    never = (
        "from satcurl.kit import timeline\n"
        "def encode(f, reach):\n    f.clause([])\n    return timeline(f, reach)"
    )
    ran = cli("prove", EXAMPLE, "-o", "c", "--encoding", write("never.py", never))
    assert ran.code == 1 and "the reference formula has a plan" in ran.err
    assert not list(Path("c").iterdir())


def test_a_limit_leaves_a_board_without_a_certificate(cli, write):
    ran = cli("prove", write("b.txt", DEEP), "-o", "c", "--max-throws", 50, "--memory-limit", 15)
    assert (ran.code, ran.out) == (3, "?\n") and "the answer is 41" in ran.err


def test_a_board_far_beyond_reach_is_refused_before_its_memory_is_spent():
    dense = deep(Random(0), 400, 400, 0.6)
    with pytest.raises(Stopped, match="the forward pass needs about"):
        refute(Claim(dense, 300, None), Limits(mib=64))


def test_a_formula_that_floods_is_refused_before_it_is_built(monkeypatch):
    monkeypatch.setattr(formulas, "LITERALS_PER_HIT", 10**5)
    with pytest.raises(Stopped, match="the reference formula needs about"):
        refute(Claim(KNOTTY, None, None), Limits(mib=64))


def test_solve_recommends_prove_only_where_it_is_likely_to_work(cli, monkeypatch):
    assert "probably certify 1" in cli("solve", "--max-throws", 12, stdin=str(DEEP)).err
    monkeypatch.setattr(prospects, "MOST_WORK", 1000)
    remark = cli("solve", "--max-throws", 12, stdin=str(DEEP)).err
    assert "--full-check" in remark and "prove" not in remark


def test_long_games_are_likely_provable_only_if_they_fall_into_rooms():
    (rooms,) = satcurl.generate("relay", 30, room=3, count=1)
    (gates,) = satcurl.generate("gates", 25, count=1)
    assert prospects.likely_provable(rooms, 10**5, None)
    assert prospects.likely_provable(gates, 600, None)
    assert not prospects.likely_provable(gates, 10**5, None)
    assert not prospects.likely_provable(gates, None, None)
    assert prospects.likely_provable(gates, None, 600)


def test_a_proof_that_deletes_a_reason_and_then_negates_its_literal_fails(engine, cli, write):
    claim = {"format": 1, "board": ["S.G"], "max_throws": None, "throws": None, "plan": None}
    write("c.json", json.dumps(claim))
    write("c.drat", "20 0\n19 -20 0\nd 19 -20 0\n-19 0\n0\n")
    ran = cli("verify", "c.json")
    assert ran.code == 1 and "does not refute" in ran.out


def test_a_binary_proof_is_named_as_such(certificate, cli):
    certificate.with_suffix(".drat").write_bytes(b"a\x82\x01\x00a\x00")
    ran = cli("verify", "c")
    assert ran.code == 1 and "binary DRAT" in ran.out and "--no-binary" in ran.out


@pytest.mark.parametrize(
    ("proved_at", "asked_at", "covered"),
    [
        (0, 10, False),
        (10, 10, True),
        (10, 9, True),
        (10, 11, False),
        (10, None, False),
        (19, 5, True),
    ],
)
def test_required_boards_need_their_answer_at_the_limit(proved_at, asked_at, covered):
    assert satcurl.prove(KNOTTY, "c", proved_at)
    checked = satcurl.verify("c", KNOTTY, asked_at)
    assert (checked.ok, checked.missing) == (covered, [] if covered else [1])


def test_a_proof_that_was_cut_short_gives_no_certificate(cli, write, monkeypatch):
    whole, hardest = Glucose42.get_proof, satcurl.read(ROOT / "examples/boards/knotty.txt")[-1]
    monkeypatch.setattr(Glucose42, "get_proof", lambda glucose: whole(glucose)[:3])
    ran = cli("prove", write("b.txt", hardest), "--max-throws", "none", "-o", "c")
    assert (ran.code, ran.out) == (3, "?\n") and "checker rejects" in ran.err
    assert not list(Path("c").iterdir())


def test_a_full_disk_leaves_no_part_of_a_certificate():
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    with start("prove", EXAMPLE, "-o", "c", preexec_fn=small_files) as process:
        assert "too large" in process.communicate()[1] and process.returncode == 2
    assert not list(Path("c").iterdir())


def test_a_certificate_too_large_for_memory_is_named_and_the_rest_are_checked(certificate, cli):
    rows = ["S." + "#" * 997 + "G", *["#" * 1000] * 999]
    claim = {"format": 2, "board": rows, "max_throws": None, "throws": None, "plan": None}
    Path("c/0001-huge.json").write_text(json.dumps(claim))
    ran = cli("verify", "c")
    assert ran.code == 3 and ran.out.startswith("0001-huge: UNCHECKED: ")
    assert ran.out.endswith("1 of 2 certificates verified\n") and "--" not in ran.out


def test_the_api_returns_what_it_did():
    proved = satcurl.prove([EXAMPLE, "S#G"], "c")
    assert [each.answer for each in proved.boards] == ["6", "-1"] and "wrote 2" in repr(proved)
    proved.boards[0].path.with_suffix(".drat").write_text("")
    proved.boards[0].path.rename("c/<b>.json")
    checked = satcurl.verify("c")
    assert not checked and [each.status for each in checked.certificates].count("verified") == 1
    assert "&lt;b&gt;" in checked._repr_html_()
    with pytest.raises(satcurl.SatcurlError, match="nowhere"):
        satcurl.verify("nowhere")


def test_a_study_is_certified_from_its_folder_alone(cli, write):
    file = write("b.txt", contest_text([KNOTTY, board("S.#G"), board("S#G")]))
    assert cli("bench", file, "--max-throws", 10, "--max-throws", "none", "-o", "r").code == 0
    Path(file).unlink()
    ran = cli("prove", "r", "-o", "c")
    assert ran.code == 0 and sorted(ran.out.split()) == ["-1", "19", "2"]
    results = read_results("r")
    assert [results.assessment(run).certified for run in results.records] == [True] * 6
    assert satcurl.verify("c")


def test_certifying_a_study_shows_up_a_wrong_answer(cli, write):
    write("b.txt", KNOTTY)
    study = 'max_throws = 30\n[[boards]]\nfile = "b.txt"\n[[entrants]]\ncommand = "echo -1"\n'
    cli("bench", write("s.toml", study), "-o", "r")
    ran = cli("prove", "r", "-o", "c")
    assert (ran.code, ran.out) == (1, "19\n") and "echo" in ran.err
    results = read_results("r")
    assert results.assessment(results.records[0]).standing == "wrong"
