"""What a comparison prints, on made-up records."""

import pytest

from made_up import TIMES, asked, both_questions, compared, failed


def verdict(**conflicts):
    return compared(both_questions(conflicts)).verdicts[0]


def row(found, entrant):
    line = next(line for line in found.lines() if line.startswith(f"{entrant} "))
    return " ".join(line.replace(TIMES, "x").split()[1:])


def failing(runs, entrant, boards, **how):
    def fails(run):
        return run["entrant"] == entrant and int(run["board_hash"], 16) in boards

    return [failed(run, **how) if fails(run) else run for run in runs]


def test_who_wins_and_by_how_much():
    assert verdict(on=[10] * 6, the=[30] * 6) == (
        'On conflicts, "on" wins. "the" is behind "on" on 6 of 6 boards, '
        "and takes 3.00 times as many."
    )
    assert verdict(a=[8] * 6, b=[4] * 6).startswith('On conflicts, "b" wins')
    close = verdict(a=[10] * 7, b=[30] * 5 + [9, 10])
    assert 'do not tell "a" from "b"' in close and "5 of 7 boards (1 ahead, 1 tied)" in close
    assert verdict(a=[0, 3], b=[0, 3]) == "On conflicts, the encodings tie on every board."
    assert verdict(a=[2], b=[6]) == (
        'On conflicts, the boards are too few to tell (1, where it takes 6). "b" is behind "a" on '
        "the one board, and takes 3.00 times as many."
    )


def test_an_encoding_that_fails_everywhere():
    runs = both_questions({"a": [5] * 8, "b": [9] * 8, "c": [1] * 8})
    found = compared(failing(runs, "c", range(8), outcome="crash"))
    assert found.verdicts[0] == (
        'On conflicts, these boards do not tell "a" from "c", though it beats "b". Failed runs '
        'leave it open on every board whether "c" is behind "a".'
    )
    assert row(found, "c") == "- - - - - - - - -" and row(found, "b").startswith("x1.00 x1.00")
    assert '"c" crashed in 16 of 16 runs.' in repr(found) and "crashed: bad luck" in repr(found)


def test_a_twin_that_fails_on_the_large_boards():
    runs = [
        asked(e, n, o, 4**n, clauses=100 * 2**n) for e in "ab" for n in range(4) for o in (-1, 0)
    ]
    found = compared(failing(runs, "b", [2, 3]))
    assert [each["clauses"] for each in found.rows] == [150, 150]
    assert [each["clauses boards"] for each in found.rows] == [2, 2]
    assert "tree and scattered cover only 2 of them" in repr(found)
    assert row(found, "b").split()[5] == "≥x0.17" and "takes 0" not in repr(found)
    # Where both have failures there is no ratio, and the median is named as such.
    both = compared(failing(failing(runs, "b", [3]), "a", [0]))
    assert "50% median ≥2 median" in row(both, "b")


def test_a_bound_is_rounded_so_that_it_holds():
    found = compared(failing(both_questions({"a": [3], "b": [20]}), "b", [0], share=0.55))
    assert row(found, "b").split()[5] == "≥x3.66" and "takes at least 3.66 times" in repr(found)


@pytest.mark.parametrize("question", [-1, 0])
def test_a_wrong_encoding_has_no_figures(question):
    runs = both_questions({"a": [9] * 8, "b": [0] * 8})
    runs[-2 if question else -1]["outcome"] = "wrong"
    found = compared(runs)
    assert not found and "so it has no figures" in repr(found) and "wins" not in repr(found)
    assert row(found, "b") == "- - - - - - - - -"


def test_a_family_is_a_block():
    runs = [
        asked(
            entrant,
            board,
            offset,
            5 if (entrant == "a") == (board < 6) else 50,
            family="fg"[board // 6],
        )
        for entrant in "ab"
        for board in range(12)
        for offset in (-1, 0)
    ]
    found = compared(runs)
    ratios = [(each["family"], round(each["refutation conflicts ratio"], 9)) for each in found.rows]
    assert ratios == [("f", 1), ("f", 10), ("g", 1), ("g", 0.1)]
    assert [each.partition(" wins")[0] for each in found.verdicts[::2]] == [
        'Family "f": On conflicts, "a"',
        'Family "g": On conflicts, "b"',
    ]
    assert repr(found).count("-propagation-") == found._repr_html_().count("size: clauses") == 2


def test_ties_and_capped_trees_are_counted():
    cases = [(20, 90), (90, 20), (20, 20), (None, None), (20, None)]
    runs = [
        asked(entrant, board, offset, conflicts, tree=trees[entrant == "b"])
        for entrant, conflicts in (("a", 5), ("b", 9))
        for board, trees in enumerate(cases)
        for offset in (-1, 0)
    ]
    assert (
        compared(runs)
        .verdicts[-1]
        .endswith(
            "the smaller tree does better on conflicts in 2 of 5 cases "
            "(1 worse, 1 with a tie, 1 left open by failures or caps)."
        )
    )


@pytest.mark.parametrize(
    ("fields", "bound"),
    [({}, 5000), ({"calls": [{"idle": True}]}, 1), ({"tree_at_least": 80, "scattered": None}, 80)],
)
def test_the_bound_on_a_tree_is_one_on_sequences(fields, bound):
    found = compared(both_questions({"a": [1]}) + both_questions({"b": [1]}, tree=None, **fields))
    assert (found.rows[1]["tree"], found.rows[1]["tree at least"]) == (None, bound)
    assert found.rows[1]["tree ratio"] == pytest.approx(bound / 40)
    assert (found.rows[1]["scattered"] is None) == bool(fields)


def test_an_empty_cell_for_propagation_is_explained():
    runs = both_questions({"a": [1]}) + both_questions({"b": [1]}, tree=None, scattered=None)
    text = repr(compared(runs))
    assert 'propagation of "b" could not be measured' in text and 'propagation of "a"' not in text


def test_what_a_figure_does_not_mean_is_said():
    text = repr(
        compared(both_questions({"a": [1], "b": [2]}, tree=None, scattered=None, model="lazy"))
    )
    assert "-propagation-" not in text and "Propagation was not measured" in text
    assert '"b" is lazy: its size and propagation are those of its first formula' in text
    busy = compared(both_questions({"a": [500], "b": [900]}, cpu_seconds=0.3))
    assert "the machine was busy" in repr(busy) and "busy" not in text


def test_the_caption_names_the_branching_that_auto_chose():
    def auto(entrant, used):
        calls = [{"conflicts": 1, "branching": used}]
        return both_questions({entrant: [1]}, config={"branching": "auto"}, calls=calls)

    alike = repr(compared(auto("a", "FIXED_SEARCH") + auto("b", "FIXED_SEARCH")))
    assert "Branching: time." in alike and "differ" not in alike
    unlike = repr(compared(auto("a", "FIXED_SEARCH") + auto("b", "AUTOMATIC_SEARCH")))
    assert "Branching: solver or time." in unlike and "but in branching" in unlike
