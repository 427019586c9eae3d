import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageChops

import satcurl
from satcurl.pictures import gif
from satcurl.pictures.arrows import plan_animation
from satcurl.pictures.converter import to_pixels, to_png
from satcurl.pictures.figure import Figure
from satcurl.pictures.terminal import as_text
from satcurl.puzzle.replay import replay
from support import DEEP, EXAMPLE, KNOTTY, board


def figure(each, plan):
    return Figure(each, replay(each, plan).moves)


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
    text = as_text(figure(each, plan), columns)
    assert text.isascii() and max(map(len, text.splitlines())) <= columns
    numbers = re.findall(r"(\d+)[\^>v<]", text.partition("S start")[0])
    assert sorted(map(int, numbers)) == sorted([*range(1, len(plan)), *range(1, len(plan) + 1)])
    coloured = as_text(figure(each, plan), columns, True)
    assert re.sub(r" *\n", "\n", re.sub(r"\x1b\[.*?m", "", coloured)) == text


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
    assert "\x1b" not in as_text(figure(named, "R"))


def test_png_and_gif(cli):
    assert cli("draw", EXAMPLE, "-o", "p.png").code == cli("draw", EXAMPLE, "-o", "p.GIF").code == 0
    with Image.open("p.png") as still, Image.open("p.GIF") as moving:
        assert (still.format, moving.format) == ("PNG", "GIF")
        assert len(still.getcolors(10**6)) > 20
        assert moving.n_frames == 1 + 4 * 6


@pytest.mark.parametrize("each", [KNOTTY, DEEP], ids=["large cells", "small cells"])
def test_a_gif_of_patches_shows_what_whole_frames_would(each):
    result = satcurl.solve(each, None)
    result.draw("p.gif")
    scene, frames = plan_animation(result.figure())
    with Image.open("p.gif") as moving:
        assert moving.n_frames == len(frames)
        for number in (0, 1, len(frames) // 2, len(frames) - 1):
            lasting = [shape for frame in frames[: number + 1] for shape in frame.lasting]
            whole = scene._replace(shapes=scene.shapes + lasting + frames[number].passing)
            pixels = to_pixels(whole.svg())
            moving.seek(number)
            error = ImageChops.difference(moving.convert("RGB"), pixels)
            assert error.convert("L").getextrema()[1] < 40  # the palette's rounding


def test_the_work_for_a_gif_is_linear_in_the_throws():
    def work(throws):
        animation = plan_animation(figure(board("S." + "#" * (throws - 1) + "G"), "R" * throws))
        shapes = sum(len(frame.lasting + frame.passing) for frame in animation.frames)
        return shapes, sum(patch.width * patch.height for patch, _, _ in gif._patches(animation))

    assert all(long < 11 * short for short, long in zip(work(100), work(1000)))


def test_a_stone_may_slide_out_of_the_picture():
    satcurl.replay("S.G", "L").draw("p.gif")
    with Image.open("p.gif") as moving:
        moving.seek(4)
        assert moving.convert("RGB").getpixel((moving.width - 1, 0)) == (255, 255, 255)


@pytest.mark.parametrize("letters", ["üö", "łź", "Дж", "盤面", "한국"])
def test_letters_are_not_drawn_as_boxes(letters):
    first, second = (satcurl.Board("S.G", f"łź 面 {each}")._repr_svg_() for each in letters)
    assert to_png(first) != to_png(second)


def test_a_plan_has_a_key():
    assert "the brick that throw n breaks" in texts(satcurl.solve(EXAMPLE)._repr_svg_())


def test_the_board_alone(cli):
    assert cli("draw", "-", "--no-plan", "-o", "cli.svg", stdin="S.#G").code == 0
    assert texts(Path("cli.svg").read_text()) == ["S", "G"]
    satcurl.Board("S.#G").draw("api.svg")
    assert Path("api.svg").read_text() == Path("cli.svg").read_text()
    ran = cli("draw", EXAMPLE, "--no-plan", "--encoding", "direct", "-o", "p.svg")
    assert ran.code == 2 and "--encoding" in ran.err


@pytest.mark.parametrize("subject", [[], ["--no-plan"], ["--pruning"], ["--plan", "RLLULU"]])
def test_a_pdf_holds_text_and_no_pixels(subject, cli):
    assert cli("draw", EXAMPLE, *subject, "-o", "p.pdf").code == 0
    pdf = Path("p.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/FontFile" in pdf and b"/Subtype /Image" not in pdf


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
    assert "No number of throws wins" in texts(Path("p.svg").read_text())


def test_pruning_has_a_view_per_step(cli):
    assert cli("draw", EXAMPLE, "--pruning", "--prune", "none", "-o", "p.svg").code == 0
    captions = [text for text in texts(Path("p.svg").read_text()) if text.startswith("throw ")]
    assert captions == ["throw 1: 1 cell", *(f"throw {t}: 53 cells" for t in range(2, 7))]
    assert cli("draw", EXAMPLE, "--pruning", "-o", "p.gif").code == 0
    with Image.open("p.gif") as moving:
        assert moving.n_frames == 6


def test_a_users_pruning_can_be_drawn(cli, write):
    rule = "from satcurl.reach import LEVELS\nprune = lambda b, limits: LEVELS['none'](b, limits)"
    mine = ["--prune", write("mine.py", rule), "--time-limit", 60]
    assert cli("draw", EXAMPLE, "--pruning", *mine, "-o", "p.svg").code == 0
    assert "throw 6: 53 cells" in texts(Path("p.svg").read_text())


def test_a_picture_never_replaces_its_board(cli, write):
    assert cli("draw", write("b.svg", "S.G"), "-o", "b.svg").code == 2
    assert Path("b.svg").read_text() == "S.G"


def test_a_huge_board_is_cut_down_to_its_plan():
    rows = ["S.#G" + "." * 996, *["." * 1000] * 999]
    assert 'width="2024" height="2024"' in board("/".join(rows))._repr_svg_()
    assert "rows 1-3, columns 1-6" in texts(satcurl.solve(board("/".join(rows)))._repr_svg_())
