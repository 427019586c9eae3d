import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

import satcurl
from satcurl.pictures.terminal import as_text
from support import DEEP, EXAMPLE, KNOTTY, board


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind("{*}text")]


def test_show(cli):
    assert cli("solve", "--show", stdin="S..#\n....\n..G.\n..#.").out.splitlines()[:6] == [
        "2",
        " S ----+- 1>",
        " .  .  |  .",
        " .  .  G  .",
        " .  .  #  .",
        "1> 2v",
    ]


@pytest.mark.parametrize("each", [KNOTTY, DEEP], ids=["knotty", "deep"])
@pytest.mark.parametrize("columns", [20, 80, 400])
def test_every_broken_brick_shows_at_any_width(each, columns):
    plan = satcurl.solve(each, None).plan
    text = as_text(each, plan, columns)
    assert text.isascii() and max(map(len, text.splitlines())) <= columns
    numbers = re.findall(r"(\d+)[\^>v<]", text.partition("S start")[0])
    assert sorted(map(int, numbers)) == sorted([*range(1, len(plan)), *range(1, len(plan) + 1)])
    assert (
        re.sub(r" *\n", "\n", re.sub(r"\x1b\[.*?m", "", as_text(each, plan, columns, True))) == text
    )


@pytest.mark.parametrize("each", [KNOTTY, DEEP], ids=["knotty", "deep"])
def test_svg_numbers_each_broken_brick_once(each):
    result = satcurl.solve(each, None)
    numbers = [int(text) for text in texts(result._repr_svg_()) if text.isdigit()]
    assert numbers == list(range(1, result.throws))


def test_a_game_that_doubles_back_gets_panels():
    assert "throws 1-4" in texts(satcurl.solve(KNOTTY, None)._repr_svg_())


def test_a_name_stays_text():
    named = satcurl.Board("S.G", name="<script>&\x1b[31m\x00")
    assert texts(named._repr_svg_())[0] == "<script>& [31m"
    assert "\x1b" not in as_text(named, "R")


def test_png_and_gif(cli):
    assert cli("draw", EXAMPLE, "-o", "p.png").code == cli("draw", EXAMPLE, "-o", "p.GIF").code == 0
    with Image.open("p.png") as still, Image.open("p.GIF") as moving:
        assert (still.format, moving.format) == ("PNG", "GIF")
        assert len(still.getcolors(10**6)) > 20
        assert moving.n_frames == 1 + 4 * 6


def test_a_given_plan_and_an_illegal_one(cli, write):
    file = write("b.txt", "G.S.#")
    assert cli("draw", file, "-o", "p.svg", "--plan", "r, l").code == 0
    assert "2 throws: RL" in texts(Path("p.svg").read_text())
    ran = cli("draw", file, "-o", "p.svg", "--plan", "RU")
    assert ran.code == 1 and "throw 2 (U) from row 1, column 4 slides off the board" in ran.err
    assert "This plan fails" in Path("p.svg").read_text()
    assert "throw 2 is 'X'" in cli("draw", file, "-o", "p.svg", "--plan", "RX").err
    assert ".svg, .png or .gif" in cli("draw", file, "-o", "p.jpg").err


def test_a_board_without_a_plan(cli):
    for suffix in ("svg", "png", "gif"):
        assert cli("draw", "-", "-o", f"p.{suffix}", stdin="S#G").code == 0
    assert "No plan wins within 10 throws" in texts(Path("p.svg").read_text())


def test_pruning_has_a_view_per_step(cli):
    assert cli("draw", EXAMPLE, "--pruning", "--prune", "none", "-o", "p.svg").code == 0
    captions = [text for text in texts(Path("p.svg").read_text()) if text.startswith("throw ")]
    assert captions == ["throw 1: 1 cell", *(f"throw {t}: 53 cells" for t in range(2, 7))]
    assert cli("draw", EXAMPLE, "--pruning", "-o", "p.gif").code == 0
    with Image.open("p.gif") as moving:
        assert moving.n_frames == 6


def test_a_huge_board_is_cut_down_to_its_plan():
    rows = ["S.#G" + "." * 996, *["." * 1000] * 999]
    assert "rows 1-3, columns 1-6" in texts(satcurl.solve(board("/".join(rows)))._repr_svg_())
