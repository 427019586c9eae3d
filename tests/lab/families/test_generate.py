import gzip
import hashlib
from collections import Counter
from itertools import combinations, product
from pathlib import Path
from random import Random

import numpy as np
import pytest

import satcurl
from satcurl.lab.families import budget, gates, known_optimum, networks, origin_of
from satcurl.lab.families.catalog import FAMILIES
from satcurl.lab.families.dimacs import ClauseList, read_cnf
from satcurl.lab.families.gates import from_formula
from satcurl.lab.families.grids import ORIENTATIONS, oriented
from satcurl.lab.families.lookahead import looks_winnable
from satcurl.lab.families.searches import can_be_won, shortest_win
from satcurl.lab.families.suites import suite
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.writer import contest_text
from support import EXAMPLE, ROOT, random_boards

# The first five are the output of the first release.
OUTPUT_HASHES = {
    "random --size 5,20x9 --count 5": "0347ba0748666969",
    "random --size 7 --count 3 --min-optimum 4 --max-optimum 5": "c57069dbcd01cd94",
    "deep --size 8,12x5,30 --density 0.3,0.6 --count 6": "102040294afe1543",
    "knotty --size 5,6 --count 2": "aad0f8b3226cc2ce",
    "unsolvable --size 5,6 --count 3": "10209e71864c5690",
    "relay --size 1,5 --room 5 --count 2": "36a1088e3d9b2d59",
    "ladder --size 1,3 --room 4 --count 2": "fff84f74bdf3f316",
    "gates --pigeonhole --size 3 --count 2": "5cb608a81be70668",
    "gates --size 2,9 --count 4": "2d785cdc41fc21f4",
}
# Of some boards of standard-1, by their place in it.
SAMPLE_HASHES = {
    0: "abc4f9e8fcda70ab",
    7: "36cddb085af7d1ff",
    16: "ce1073e376a03bd8",
    20: "1c2cddc50ef8663d",
    30: "de183140090d0014",
    31: "f40a581c3ec33dfa",
    40: "59d05df92788e817",
    60: "45272f8267e676f9",
}
FORMULA = ClauseList(3, [[1, -2], [2, 3], [-1, -3]])
CLEAN = "p cnf 3 3\n1 -2 0\n2 3 0\n-1 -3 0\n"


def short_hash(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def by_search(each):
    return fewest_throws(each, None) or -1


@pytest.mark.parametrize("arguments", OUTPUT_HASHES)
def test_a_seed_always_gives_the_same_boards(arguments, cli):
    ran = cli("generate", *arguments.split(), "--seed", 1)
    assert short_hash(ran.out) == OUTPUT_HASHES[arguments]


def test_the_first_suite_keeps_its_recipes_and_a_sample_of_its_boards():
    """The sample has each family, and rooms both at and beyond the size of their core."""
    batches = suite("standard-1")
    recipes = [
        (b.family, b.sizes, b.densities, b.seed, b.room, b.solvable, b.weighted, b.optimum)
        for b in batches
    ]
    assert short_hash(repr(recipes)) == "1bc72073334bcc0e"
    hashes = {n: short_hash(contest_text(list(batches[n]), names=True)) for n in SAMPLE_HASHES}
    assert hashes == SAMPLE_HASHES


@pytest.mark.slow
def test_the_standard_suite_never_changes(cli):
    text = cli("generate", "--suite", "standard-1").out
    assert short_hash(text) == "8b5ae3877b9a366f"
    names = [line.partition(": ")[2] for line in text.splitlines() if line.startswith("Name")]
    assert all(known_optimum(satcurl.Board("SG", name)) for name in names)
    families = Counter(name.split()[0] for name in names)
    assert families == dict.fromkeys(["relay", "gates", "knotty", "deep"], 20)


def test_the_second_suite_keeps_its_sizes_and_seeds():
    batches = suite("standard-2")
    assert [each.seed for each in batches] == list(range(20270, 20370))
    families = Counter(each.family for each in batches)
    assert families == dict.fromkeys(["ladder", "relay", "gates", "knotty", "deep"], 20)
    options = [
        (each.sizes, each.densities, each.room, each.solvable, each.weighted, each.pigeonhole)
        for each in batches
    ]
    assert short_hash(repr(options)) == "8bb0b37e93705ee5"


def test_the_second_suite_keeps_its_boards_and_needs_no_solver(monkeypatch):
    """Of the large boards only `deep` is cheap. standard-1 pins how the others are made."""
    monkeypatch.delattr(budget, "_solver")
    small = [each for each in suite("standard-2")[:80] if each.sizes[0] <= 4]
    boards = [board for each in small for board in each]
    assert len(boards) == 16 and all(map(known_optimum, boards))
    deep = satcurl.generate("deep", suite="standard-2")
    assert short_hash(contest_text(boards, names=True) + contest_text(deep)) == "f4526fe2bf0290e5"
    for each in (deep[0], deep[1], deep[10], deep[11]):
        assert known_optimum(each) == shortest_win(each, 10**5)


def test_one_family_of_a_suite():
    boards = satcurl.generate("deep", suite="standard-1")
    assert len(boards) == len(suite("standard-1", ["deep"])) == 20
    assert [satcurl.solve(each, None).throws for each in boards[:4]] == [
        known_optimum(each) for each in boards[:4]
    ]


def test_a_batch_carries_its_parameters_and_stays_a_contest_file(cli):
    text = cli("generate", "random", "--size", "5,8x3", "--density", "0,0.5", "--count", 2).out
    boards = satcurl.parse(text)
    assert [(each.width, each.height) for each in boards] == [(5, 5)] * 4 + [(8, 3)] * 4
    assert [bool(each.bricks()) for each in boards] == [False, False, True, True] * 2
    parameters = {"size": "8x3", "density": "0.5", "seed": "0", "index": "1"}
    assert origin_of(boards[-1]) == ("random", parameters)
    assert text.partition("\n0 0\nName")[0].replace(" ", "").replace("\n", "").isdigit()
    assert boards[-2:] == satcurl.generate("random", "8x3", density=0.5, count=2, output="b.txt")
    assert boards[-2:] == satcurl.read("b.txt")


@pytest.mark.parametrize(
    ("name", "optimum"),
    [
        ("relay size=2 optimum=31", 31),
        ("optimum=-1", -1),
        ("random size=7x7 optimum=5..6", None),
        ("random size=7x7 optimum=5..", None),
        ("near_optimum=3", None),
        (None, None),
    ],
)
def test_the_optimum_in_a_name(name, optimum):
    assert known_optimum(satcurl.Board("SG", name)) == optimum


def test_numbers_may_come_from_numpy():
    numbers = {"density": np.array([0.3], np.float32), "count": np.int64(2), "seed": np.uint8(1)}
    boards = satcurl.generate("random", np.arange(5, 7), **numbers)
    assert boards == satcurl.generate("random", [5, 6], density=0.3, count=2, seed=1)


def test_the_filter_by_the_optimum():
    boards = satcurl.generate("random", 7, density=0.4, count=8, min_optimum=5, max_optimum=6)
    assert set(map(by_search, boards)) == {5, 6}
    assert all(known_optimum(each) >= 50 for each in satcurl.generate("gates", 2, min_optimum=50))


def test_a_lowest_optimum_alone_picks_the_boards_that_a_range_does():
    options = {"density": 0.4, "count": 8, "min_optimum": 5}
    boards = satcurl.generate("random", 7, **options)
    assert min(map(by_search, boards)) == 5
    in_range = satcurl.generate("random", 7, max_optimum=49, **options)
    assert list(map(str, boards)) == list(map(str, in_range))


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_is_known_by_its_names_has_fixed_boards_and_is_in_the_manual(family):
    options = {"room": 3} if "room" in FAMILIES[family].options else {}
    assert origin_of(satcurl.generate(family, 4, count=1, **options)[0])[0] == family
    assert any(arguments.startswith(f"{family} ") for arguments in OUTPUT_HASHES)
    assert f"| `{family}` |" in (ROOT / "docs" / "families.md").read_text()


@pytest.mark.parametrize(
    ("seed", "expected"), [(403, "af31b4a901aae739"), (910093, "a9a72b0f18971d12")]
)
def test_a_dense_board_needs_no_shortest_plan(seed, expected):
    (made,) = satcurl.generate("deep", 25, density=0.95, count=1, seed=seed)
    assert short_hash(str(made)) == expected


@pytest.mark.parametrize(
    "arguments",
    [
        "deep --size 22 --density 0.95 --seed 1027",
        "deep --size 25 --density 0.95 --max-optimum 99 --seed 910093",
        "random --size 200 --min-optimum 1000 --seed 5",
        "gates --size 60 --min-optimum 5000 --seed 6",
    ],
)
def test_a_search_for_a_board_ends_with_its_budget_of_work(arguments, cli, monkeypatch):
    monkeypatch.setattr(budget, "WORK_PER_BOARD", 1e5)
    code, out, err = cli("generate", *arguments.split(), "--count", 1)
    assert (code, out) == (3, "") and err.count("\n") == 1
    assert f"seed={arguments.split()[-1]} " in err and "budget of work" in err


def test_a_formula_that_is_too_hard_gets_no_optimum(monkeypatch):
    monkeypatch.setattr(gates, "LONGEST_CALL", 1e-6)
    with pytest.raises(satcurl.SatcurlError, match=r"seed=0 index=0: the formula is too hard"):
        satcurl.generate("gates", 100, count=1)


def test_each_family_is_what_it_says():
    assert all(satcurl.solve(each, None).throws > 10 for each in satcurl.generate("deep", 20))
    assert all(by_search(each) > 12 for each in satcurl.generate("knotty", 6, count=2))
    for each in satcurl.generate("unsolvable", 6, count=3):
        assert by_search(each) == -1
        assert satcurl.solve(each, None, prune="both").decided_by == "solver"


def test_boards_are_not_solved_unless_a_filter_asks(monkeypatch):
    monkeypatch.delattr(budget, "_solver")
    assert len(satcurl.generate("deep", [30, 200], count=10)) == 20
    assert satcurl.generate("relay", 2, room=4) and satcurl.generate("gates", 5)


def test_the_searches_of_the_families_agree_with_the_oracle():
    for each in random_boards(400, seed=3, largest=6):
        best = fewest_throws(each, None)
        assert shortest_win(each, 10**6) == best, str(each)
        assert {can_be_won(each, reward, 10**6) for reward in (0, 2)} == {bool(best)}, str(each)
        assert looks_winnable(each) or not best


def test_an_orientation_keeps_the_optimum():
    (example,) = satcurl.read(EXAMPLE)
    turned = {oriented(example, number) for number in range(ORIENTATIONS)}
    assert len(turned) == 8 and set(map(by_search, turned)) == {6}


@pytest.mark.parametrize(("stages", "room"), [(1, 8), (2, 5), (3, 4), (6, 3)])
def test_a_relay_has_the_optimum_in_its_name(stages, room):
    for each in satcurl.generate("relay", stages, room=room, count=2 if room > 5 else 12):
        assert by_search(each) == known_optimum(each), each.name


@pytest.mark.parametrize(("layers", "room"), [(1, 5), (2, 5), (3, 4), (5, 3)])
def test_a_ladder_has_the_optimum_in_its_name(layers, room):
    for each in satcurl.generate("ladder", layers, room=room, count=3 if room > 4 else 12):
        assert by_search(each) == known_optimum(each), each.name
        assert origin_of(each)[0] == "ladder"


@pytest.mark.parametrize("network", [networks.relay(4), networks.ladder(1), networks.ladder(4)])
def test_the_size_of_a_network_is_known_before_it_is_built(network):
    each = networks.from_network(Random(0), network, 3).board
    assert sorted([each.width, each.height]) == sorted(networks.network_sides(network, 3))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("holes", [1, 2])
def test_a_pigeonhole_board_cannot_be_won(holes, weighted):
    for each in satcurl.generate(size=holes, pigeonhole=True, weighted=weighted, count=3):
        assert by_search(each) == known_optimum(each) == -1
        assert gates.pigeonhole_height(holes) in (each.width, each.height)


def test_every_clause_of_a_pigeonhole_formula_is_needed():
    variables, clauses = gates.pigeonhole_formula(3)
    assert (variables, len(clauses)) == (12, 22)
    assert from_formula(ClauseList(variables, clauses), False).optimum == -1
    for fewer in combinations(clauses, len(clauses) - 1):
        assert from_formula(ClauseList(variables, list(fewer)), False).optimum > 0


@pytest.mark.parametrize(("family", "options"), [("relay", {"room": 3}), ("gates", {})])
def test_boards_come_in_all_orientations(family, options):
    def leaning(each):
        (row, column), goal = each.position(each.start), each.position(each.goal)
        return row < goal[0], column < goal[1], each.width < each.height

    options |= {"weighted": True} if family == "gates" else {}
    assert len(set(map(leaning, satcurl.generate(family, 4, count=40, **options)))) == 8


def test_the_board_of_a_formula_has_the_optimum_of_its_construction():
    rng, answers = Random(0), Counter()
    for weighted in [False, True] * 60:
        variables = rng.randint(0, 3)
        literals = [sign * v for v in range(1, variables + 1) for sign in (1, -1)]
        # With repeats, tautologies, unused variables and, without variables, empty clauses.
        clauses = [
            rng.choices(literals, k=rng.randint(1, 3) if literals else 0)
            for _ in range(rng.randint(0, 5))
        ]
        each, optimum = from_formula(ClauseList(variables, clauses), weighted)
        satisfiable = any(
            all(set(model) & set(clause) for clause in clauses)
            for model in product(*((v, -v) for v in range(1, variables + 1)))
        )
        assert (optimum > 0) == satisfiable and by_search(each) == optimum, (clauses, weighted)
        answers[satisfiable] += 1
    assert min(answers[True], answers[False]) > 20


def test_without_weights_every_model_is_a_shortest_plan():
    plain, weighted = (
        from_formula(ClauseList(2, [[1, 2], [1, 2], [1]]), w).board for w in (False, True)
    )
    assert len(satcurl.solve(plain, None, all_plans=True).plans) == 2
    assert len(satcurl.solve(weighted, None, all_plans=True).plans) == 1


def test_gates_take_turns_at_being_solvable_and_weighted():
    boards = satcurl.generate("gates", 2, count=4)
    kinds = {(known_optimum(each) > 0, origin_of(each)[1]["weighted"]) for each in boards}
    assert kinds == set(product([True, False], ["yes", "no"]))
    assert list(map(by_search, boards)) == list(map(known_optimum, boards))
    assert set(map(known_optimum, satcurl.generate("gates", 6, solvable=False))) == {-1}


def test_the_board_of_a_file(cli, write):
    (each,) = satcurl.parse(cli("generate", "gates", "--formula", write("my f.cnf", CLEAN)).out)
    assert each.name == f"gates formula=my%20f.cnf weighted=no seed=0 optimum={by_search(each)}"
    assert satcurl.parse(cli("generate", "--formula", "-", stdin=CLEAN).out) == [each]
    assert cli("generate", "--formula", "my f.cnf", "-o", "my f.cnf").code == 2
    huge = cli("generate", "--formula", write("huge.cnf", "p cnf 999999999999 0"))
    assert huge.code == 2 and "at most 2000" in huge.err


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-16"),
        b"c M\xfcller\nc\n\n" + CLEAN.replace(" ", "\t ").encode(),
        b" p  cnf 3  3 \n 1 -2 0\n2 3 0\n-1 -3 0\n%\n0\n\n",
        b"p cnf 3 3\n1 -2 0 2\n3\n0 -1 -3",
        b"1 -2 0 c first\n2 3 0\nc between\n-1 -3 0",
        CLEAN.replace("-", "\u2212").replace(" ", "\xa0").encode(),
        (CLEAN + "0\n").encode(),
        (CLEAN[:-1] + " 0\n0\nc end").encode(),
        CLEAN.replace(" 0", "\n0").encode() + b"0",
        b"1 -2 0\n2 3 0\n-1 -3 0\n0\n",
        f"```\n{CLEAN}```\n".encode(),
    ],
)
def test_a_formula_as_people_save_it(saved):
    Path("f.cnf").write_bytes(saved)
    Path("f.cnf.gz").write_bytes(gzip.compress(saved))
    assert read_cnf("f.cnf") == read_cnf("f.cnf.gz") == FORMULA


def test_a_last_empty_clause_stays_if_the_header_counts_it(write):
    assert read_cnf(write("f.cnf", "p cnf 1 2\n1 0\n0\n0\n")).clauses == [[1], []]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no formula found"),
        (CLEAN[:-8], "line 1: the header has 3 clauses, the file 2"),
        (CLEAN.replace(" 0", ""), "line 2: this clause does not end with 0"),
        (CLEAN.replace("2 3", "2 4"), "line 3: literal 4 is beyond"),
        (CLEAN.replace("2 3", "2 x3"), "line 3: 'x3' is not a literal"),
        (CLEAN.replace("cnf", "wcnf"), "line 1: the header of a CNF file"),
        (CLEAN + "1 0\n0\n", "line 1: the header has 3 clauses, the file 4"),
        (CLEAN * 2, "line 5: a formula has one header"),
    ],
)
def test_a_faulty_formula(text, message, cli, write):
    ran = cli("generate", "gates", "--formula", write("f.cnf", text))
    assert (ran.code, ran.out) == (2, "") and message in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--size 1", "from 2 cells"),
        ("--size 3000", "2000x2000"),
        ("--size big", "WIDTHxHEIGHT"),
        ("--density 30", "from 0 to 1"),
        ("--count 99999999", "too large"),
        ("--min-optimum 5 --max-optimum 4", "largest optimum"),
        ("unsolvable --min-optimum 3", "no optimum"),
        ("deep --size 2 --min-optimum 9", "attempts gave no such"),
        ("knotty --size 16", "generate relay"),
        ("relay --size 4x4", "number of stages"),
        ("relay --size 500", "the limit is 2000"),
        ("relay --room 2", "from 3 to"),
        ("relay --density 0.5", "not relay"),
        ("ladder --size 999999999", "the limit is 2000"),
        ("ladder --size 4x4", "number of layers"),
        ("gates --size 200", "the limit is 2000"),
        ("--pigeonhole --size 11", "the limit is 2000"),
        ("--pigeonhole --solvable", "no pigeonhole board"),
        ("--pigeonhole --formula f.cnf", "one board"),
        ("relay --pigeonhole", "not relay"),
        ("deep --weighted", "not deep"),
        ("gates --formula f.cnf --size 3", "one board"),
        ("gates --formula nowhere.cnf", "nowhere.cnf: No such file"),
        ("--suite standard-1 --seed 2", "fixes its boards"),
        ("random --suite standard-1", "choose from relay"),
    ],
)
def test_an_impossible_request(arguments, message, cli):
    ran = cli("generate", *arguments.split())
    assert (ran.code, ran.out) == (2, "") and message in ran.err
