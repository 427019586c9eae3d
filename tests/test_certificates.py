import json
import shutil
from pathlib import Path

import pytest
from pysat.solvers import Glucose42

from satcurl.certificates import reference_v1
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.writing import contest_text
from support import DATA, EXAMPLE, KNOTTY, RULES, board, random_boards

STORED = DATA / "certificate-v1"


@pytest.fixture
def certificate():
    shutil.copytree(STORED, "c")
    return next(Path("c").glob("*.json"))


def test_the_reference_formula_is_satisfiable_exactly_when_a_plan_exists():
    for each in [*random_boards(150, seed=7, largest=6), KNOTTY]:
        best = fewest_throws(each, None)
        for horizon in (best - 1, best, best + 2) if best else (each.throw_limit(None),):
            with Glucose42(bootstrap_with=reference_v1.clauses(str(each).split(), horizon)) as sat:
                assert sat.solve() == bool(best and best <= horizon), str(each)


@pytest.mark.parametrize("limit", [10, "none", 0])
def test_prove_then_verify(limit, cli, write):
    file = write("b.txt", contest_text([board(drawing) for drawing, _ in RULES] + [KNOTTY]))
    proved = cli("prove", file, "-o", "c", "--max-throws", limit, "--jobs", 2)
    assert (proved.code, proved.out) == (0, cli("solve", file, "--max-throws", limit).out)
    assert all(proof.with_suffix(".cnf").exists() for proof in Path("c").glob("*.drat"))
    verified = cli("verify", "c", "--boards", file, "--max-throws", limit, "--jobs", 2)
    assert verified.code == 0 and verified.out.endswith("12 of 12 certificates verified\n")
    assert cli("verify", "c", "--boards", EXAMPLE).code == 1


def test_a_stored_certificate_of_format_1_still_verifies_against_its_own_formula(cli):
    ran = cli("verify", STORED)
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


def test_a_limit_leaves_a_board_without_a_certificate(cli):
    ran = cli("prove", EXAMPLE, "-o", "c", "--memory-limit", 1)
    assert (ran.code, ran.out) == (3, "?\n") and "the answer is 6" in ran.err


def test_a_proof_that_deletes_a_reason_and_then_negates_its_literal_fails(cli, write):
    claim = {"format": 1, "board": ["S.G"], "max_throws": None, "throws": None, "plan": None}
    write("c.json", json.dumps(claim))
    write("c.drat", "20 0\n19 -20 0\nd 19 -20 0\n-19 0\n0\n")
    ran = cli("verify", "c.json")
    assert ran.code == 1 and "does not refute" in ran.out
