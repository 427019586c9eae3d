"""Certificate format 3, as a forger would try it."""

import ast
import copy
import hashlib
import json
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import pytest
from pysat.solvers import Glucose42
from states import all_plans, optimum

import satcurl
from satcurl.lab.certificates import formulas, legs_v3, reference_v3
from satcurl.lab.certificates.certificate import Claim, read_claim
from satcurl.lab.certificates.clauses import as_lists
from satcurl.lab.certificates.proof_checker import check_proof
from satcurl.lab.certificates.prover import refute
from satcurl.lab.families.makers import deep
from satcurl.puzzle.replay import replay
from satcurl.runtime.limits import Limits
from support import DATA, KNOTTY, board

STORED = next((DATA / "certificate-v3").glob("*.json"))
FINGERPRINT = "062e1afd2d4872f5"
# These save time or refuse a board, and have no effect on a formula.
HARMLESS = [
    "layer -> True",
    "bits.get(target) -> False",
    "watch(stored + left * len(layer)) -> None",
]


@cache
def games():
    """Boards, each with a horizon and some plans that win within it."""
    rng, found = Random(0), []
    dense = [deep(rng, rng.randint(4, 7), rng.randint(4, 7), 0.6) for _ in range(150)]
    for each in [KNOTTY, read_claim(STORED).board, *dense]:
        if (best := optimum(each)) and best > 3:
            horizon = best + rng.randrange(3)
            plans = sorted(all_plans(each, horizon))
            found.append((each, horizon, rng.sample(plans, min(4, len(plans)))))
    return found


def stops(each, plan):
    return [each.position(move.stop) for move in replay(each, plan).moves]


def random_cuts(rng, each, horizon, plan):
    """Mostly on the plan's way and near its times, where they matter; some anywhere at all."""
    cuts = [
        (*stop, throws + rng.randint(-1, 1))
        for throws, stop in enumerate(stops(each, plan), 1)
        if rng.random() < 0.3
    ]
    for _ in range(rng.randrange(3)):
        anywhere = rng.randint(-1, each.height), rng.randint(-1, each.width)
        cuts.insert(rng.randint(0, len(cuts)), (*anywhere, rng.randint(-2, horizon + 3)))
    return tuple(cuts)


def satisfiable(clauses):
    with Glucose42(bootstrap_with=clauses) as glucose:
        return glucose.solve()


def formula_of(claim):
    return as_lists(formulas.reference(claim, Limits()))


def first_early_leg(rink, floors, cells):
    """The cells on which the stone rests in that leg, by the definition in legs_v3.py."""
    later, floor, leg = list(floors), 0, [rink.start]
    for cell in cells:
        leg.append(cell)
        if cell in later or cell == rink.goal:
            if floor + len(leg) - 1 < floors[cell]:
                return leg
            later, floor, leg = later[later.index(cell) + 1 :], floors[cell], [cell]
    pytest.fail("a game that is won within the horizon has an early leg")


@pytest.mark.parametrize("stored_bits", [legs_v3.STORED_BITS, 3])
def test_every_win_satisfies_the_formula_whatever_the_cuts(stored_bits, monkeypatch):
    monkeypatch.setattr(legs_v3, "STORED_BITS", stored_bits)
    rng, later_legs = Random(stored_bits), 0
    for each, horizon, plans in games():
        for plan in plans:
            cuts = random_cuts(rng, each, horizon, plan)
            assert satisfiable(formula_of(Claim(each, horizon, None, cuts=cuts))), (each, cuts)
            # Not just some leg does, but this plan's own.
            rink = legs_v3.Rink(str(each).split())
            floors = {rink.cell(row, column): floor for row, column, floor in cuts}
            floors[rink.goal] = horizon + 1
            cells = first_early_leg(rink, floors, [rink.cell(*at) for at in stops(each, plan)])
            fits = []
            for number, leg in enumerate(formulas.legs(rink, floors, Limits())):
                if leg.cell == cells[0]:
                    part, clauses = formulas.part(leg, floors, Limits())
                    way = [part.numbers.get(("at", t, cell)) for t, cell in enumerate(cells)]
                    fits += [all(way) and satisfiable(as_lists(clauses) + [[at] for at in way])]
                    later_legs += number > 0
            assert any(fits), (str(each), plan, cuts)
    assert later_legs > 20


@pytest.mark.parametrize("family", ["relay", "ladder"])
def test_rooms_are_proved_leg_by_leg_and_only_their_true_optimum_is(family):
    for each in satcurl.generate(family, 3, room=4, count=3, seed=1):
        best = int(each.name.split("=")[-1])
        claim, formula, proof = refute(Claim(each, best - 1, None), Limits())
        assert len(claim.cuts) >= 2 and as_lists(formula) == formula_of(claim)
        check_proof(formula, proof)
        with pytest.raises(satcurl.CheckFailed, match="has a plan"):
            refute(Claim(each, best, None), Limits())


def test_the_prover_refutes_exactly_the_horizons_below_the_optimum():
    for each, _, _ in games():
        best = optimum(each)
        claim, formula, proof = refute(Claim(each, best - 1, None), Limits())
        assert as_lists(formula) == formula_of(claim)
        check_proof(formula, proof)
        with pytest.raises(satcurl.CheckFailed, match="has a plan"):
            refute(Claim(each, best, None), Limits())


def forgeries(claim):
    """False claims, each a small step from the true one."""
    limit = len(claim.plan)
    yield replace(claim, plan=None, max_throws=None)
    yield replace(claim, plan=None, max_throws=limit)
    longer = max(sorted(all_plans(claim.board, limit + 2)), key=len)
    assert len(longer) > limit
    yield replace(claim, plan=longer)
    each = claim.board
    fewer_bricks = (each.changed(each.start, each.goal, [brick]) for brick in each.bricks())
    easier = next(other for other in fewer_bricks if (optimum(other) or limit) < limit)
    yield replace(claim, board=easier, plan=None, max_throws=limit - 1)


def changed_cuts(cuts):
    yield from (cuts, (), cuts[::-1], cuts + cuts)
    for n, (row, column, floor) in enumerate(cuts):
        changes = [(row, column, floor + more) for more in (-50, -1, 1, 2, 50)]
        for others in ([], *([cut] for cut in changes), [(row + 1, column, floor)]):
            yield (*cuts[:n], *others, *cuts[n + 1 :])
    yield tuple((row, column, floor + 2) for row, column, floor in cuts)


def test_no_change_of_the_cuts_makes_a_false_claim_provable():
    true, proof = read_claim(STORED), STORED.with_suffix(".drat").read_bytes()
    for false in forgeries(true):
        ends = [(*false.board.position(cell), 99) for cell in (false.board.start, false.board.goal)]
        for cuts in (*changed_cuts(true.cuts), (*ends, *true.cuts)):
            formula = formulas.reference(replace(false, cuts=cuts), Limits())
            assert satisfiable(as_lists(formula)), (str(false), cuts)
            with pytest.raises(satcurl.CheckFailed):
                check_proof(formula, proof)


@pytest.mark.parametrize(
    "cuts", [None, 5, [[1, 2]], [[1, 2, "3"]], [[1, 2, float("nan")]], [[1, 2, 2.5]]], ids=str
)
def test_cuts_that_are_not_whole_numbers_fail(cuts, cli, write):
    shutil.copy(STORED.with_suffix(".drat"), "c.drat")
    ran = cli(
        "verify", write("c.json", json.dumps(json.loads(STORED.read_text()) | {"cuts": cuts}))
    )
    assert ran.code == 1 and "the claim cannot be read" in ran.out


def test_the_stored_certificate_verifies_and_needs_its_cuts_and_its_proof(cli):
    ran = cli("verify", STORED)
    assert ran.code == 0 and ran.out.splitlines()[0].endswith(") is the fewest throws")
    for file in STORED.parent.iterdir():
        shutil.copy(file, f"c{file.suffix}")
    Path("c.drat").write_text("0\n")
    assert cli("verify", "c.json").code == 1
    shutil.copy(STORED.with_suffix(".drat"), "c.drat")
    claim = read_claim(STORED)
    Path("c.json").write_text(replace(claim, cuts=((*claim.cuts[0][:2], 99),)).to_json())
    assert cli("verify", "c.json").code == 1


def test_the_files_need_no_satcurl():
    """Each lemma follows by another program's unit propagation, from the files alone."""
    from pysat.formula import CNF

    formula = CNF(from_file=STORED.with_suffix(".cnf"))
    lines = STORED.with_suffix(".drat").read_text().splitlines()
    assert lines[-1] == "0"
    lemmas = [[int(word) for word in line.split()[:-1]] for line in lines]

    def follows(lemma, clauses):
        with Glucose42() as glucose:  # it propagates each unit clause as it gets it
            opposite = [[-literal] for literal in lemma]
            return not all(glucose.add_clause(each, no_return=False) for each in clauses + opposite)

    assert not follows([], formula.clauses)
    assert all(follows(lemma, formula.clauses + lemmas[:n]) for n, lemma in enumerate(lemmas))


def test_the_frozen_files_import_only_the_standard_library_and_each_other():
    for module in (legs_v3, reference_v3):
        for node in ast.walk(ast.parse(Path(module.__file__).read_text())):
            assert not isinstance(node, ast.Import)
            if isinstance(node, ast.ImportFrom) and node.module != legs_v3.__name__:
                assert node.module.split(".")[0] in sys.stdlib_module_names


class CountedLimits:
    """Stops a pass that no longer ends, without a clock."""

    def __init__(self):
        self.checks = 0

    def check_size(self, literals, what):
        self.checks += 1
        assert self.checks < 400


def digests():
    """Of the formulas of some claims, one at a time, so that a change shows early."""
    rng = Random(5)
    stored = read_claim(STORED)
    claims = [Claim(board("S#G"), None, None), Claim(board("S.G"), 0, None), stored]
    for each, horizon, plans in [*games()[2:14], games()[0]]:
        claims.append(Claim(each, horizon, None, cuts=random_cuts(rng, each, horizon, plans[0])))
    claims += [Claim(each, None, None) for each, _, _ in games()[2:6]]
    for claim in [*claims, Claim(KNOTTY, 19, None)]:
        formula = formulas.reference(claim, CountedLimits())
        yield hashlib.sha256(str(formula.tolist()).encode()).hexdigest()


def test_the_formula_is_frozen(monkeypatch):
    found = [legs_v3.STORED_BITS, *digests()]
    monkeypatch.setattr(legs_v3, "STORED_BITS", 3)
    assert hashlib.sha256(str([*found, *digests()]).encode()).hexdigest()[:16] == FINGERPRINT


def mutants(function):
    """The function with one test fixed as true or as false, or without one clause or statement."""
    yield "nothing", function
    for node in ast.walk(function):
        changes = []
        if isinstance(node, ast.If | ast.IfExp):
            changes += [(node.test, value) for value in (True, False)]
        if isinstance(node, ast.comprehension):
            changes += [(test, True) for test in node.ifs]
        if isinstance(node, ast.BoolOp):
            changes += [(operand, isinstance(node.op, ast.And)) for operand in node.values]
        if isinstance(node, ast.Expr) and not isinstance(node.value, ast.Constant):
            changes += [(node.value, None)]
        for old, value in changes:
            mutant = copy.deepcopy(function, {id(old): ast.Constant(value)})
            yield f"{ast.unparse(old)} -> {value}", ast.fix_missing_locations(mutant)


@pytest.mark.parametrize("module", [legs_v3, reference_v3], ids=lambda module: module.__name__)
def test_removing_any_test_or_clause_of_the_frozen_files_changes_the_pinned_formulas(
    module, monkeypatch
):
    expected, unnoticed, tried = list(digests()), [], []
    for top in ast.parse(Path(module.__file__).read_text()).body:
        owner = getattr(module, top.name) if isinstance(top, ast.ClassDef) else module
        for function in top.body if isinstance(top, ast.ClassDef) else [top]:
            for change, mutant in mutants(function) if type(function) is ast.FunctionDef else ():
                tried, made = [*tried, change], {}
                exec(compile(ast.Module([mutant], []), change, "exec"), vars(module), made)
                with monkeypatch.context() as patch, suppress(Exception):
                    patch.setattr(owner, function.name, made[function.name])
                    if all(found == pinned for found, pinned in zip(digests(), expected)):
                        unnoticed.append(change)
    assert len(tried) > 35 and unnoticed.count("nothing") == tried.count("nothing")
    assert not set(unnoticed) - {"nothing", *HARMLESS}
