import bz2
import gzip
import lzma
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satcurl
from satcurl import Board, InputError, parse, read
from satcurl.puzzle import reader
from satcurl.puzzle.writer import contest_text
from support import board, random_boards

TITLES = [
    "Case {}:",
    "Case #{}:",
    "Stage {}",
    "Board {}",
    "盤面 {}",
    "Доска {}",
    "# game {}",
    "問{}",
]
FULL_WIDTH = str.maketrans("0123456789 ,", "０１２３４５６７８９\u3000，")


def saved(boards, rng):
    """The boards in a random one of the forms that people have, and the names that it gives."""
    drawn = rng.random() < 0.3
    # Bare rows of two digits would be size lines.
    sized = rng.random() < 0.5 or (not drawn and any(each.width == 2 for each in boards))
    separator = rng.choice(["", " ", "  ", "\t", ",", ", ", ";", "\xa0"])
    alphabet = rng.choice([".#SG", ".#sg"]) if drawn else "0123"
    form = "{}"
    if separator:
        decimals = ["{}.0", "{}.", "{}.000000000000000000e+00", "{}E+00"]
        decimals += ["{},0"] * (separator in ";\t")
        form = rng.choice(["{}", "{}", '"{}"', *([] if drawn else decimals)])
    title = rng.choice([None, None, *TITLES])
    names = [title and title.format(number) for number in range(1, len(boards) + 1)]
    end, indent = separator * rng.randrange(3), rng.choice(["", "", "  ", "\t"])
    lines = [str(len(boards))] if sized and rng.random() < 0.3 else []
    for each, name in zip(boards, names):
        lines += [name + end] if name else []
        lines += [(separator or " ").join(map(str, (each.width, each.height))) + end] * sized
        for row in each.rows():
            lines.append(indent + separator.join(form.format(alphabet[c]) for c in row) + end)
            lines += [""] * (sized and rng.random() < 0.1)
        lines += [separator * 3] * (rng.random() < 0.5 or not (sized or name))
    lines += ["0 0"] * (sized and rng.random() < 0.5)
    if rng.random() < 0.1:
        lines = ["```text", *lines, "```"]
    text = rng.choice(["\n", "\r\n", "\r"]).join(lines) + rng.choice(["", "\n"])
    if not title and rng.random() < 0.2:
        text = text.translate(FULL_WIDTH)
    return text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), names


def test_boards_come_back_from_every_form():
    rng = Random(0)
    for seed in range(1500):
        boards = random_boards(rng.randint(1, 3), seed)
        data, names = saved(boards, rng)
        assert [(each, each.name) for each in parse(data)] == list(zip(boards, names)), data


@pytest.mark.parametrize("prefix", ["", "3 "])
@pytest.mark.parametrize("suffix", ["", " 0 0"])
def test_a_contest_file_on_one_line(prefix, suffix):
    for seed in range(100):
        boards = random_boards(3, seed, largest=4)
        assert parse(prefix + " ".join(contest_text(boards).split()[:-2]) + suffix) == boards


def test_names_survive_the_contest_format():
    boards = parse("first\nS.G\n\nG.S\n")
    assert [each.name for each in parse(contest_text(boards, names=True))] == ["first", None]


@pytest.mark.parametrize(
    ("text", "drawings"),
    [
        ("2 0 1 3", ["S.#G"]),
        ("2013", ["S.#G"]),
        ("2 1 2 3", ["SG"]),
        ("2\n0\n3", ["S/./G"]),
        ("2 3\n2 0\n0 0\n3 0\n0 0", ["S./../G."]),
        ("2 0 0\n\n0 0 3\n\n3 0 2", ["S../..G", "G.S"]),
        ("[[2 0 1]\n [0 3 0]]", ["S.#/.G."]),
        ("[\n [2, 0, 1],\n [0, 3, 0],\n]", ["S.#/.G."]),
        (",2,0,1\n,0,3,0", ["S.#/.G."]),
        ("Boards\n------\nS.G\nThe end", ["S.G"]),
        ("S…G", ["S...G"]),
        ("3 1\n2 0 3\n\x1a", ["S.G"]),
        ("2\n3 1 2 0 3\n2 1 3 2\n", ["S.G", "GS"]),
    ],
)
def test_readings_that_the_rules_settle(text, drawings):
    assert parse(text) == [board(drawing) for drawing in drawings]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("3 2\n2 0 0\n0 3", 3, "has 2 cells"),
        ("2 3\n2 0 0\n0 3 0", 2, "swapped"),
        ("3 2\n2 0 3", 2, "cut off after 1 of its 2 rows"),
        ("3 2\n2 0 3\n0 0", 3, "cut off"),
        ("3 2\n2 0 3\nCase 2:\n0 0 0", 3, "cut off"),
        ("3 1\n2 0 3\n0 0 0", 3, "one more row"),
        ("3 1\n2 4 3", 2, "unknown cell '4'"),
        ("3 1\n2 -1 3", 2, "unknown cell '-1'"),
        ("2 0.5 3", 1, "unknown cell '0.5'"),
        ("2 0 3\n0 10 0", 2, "unknown cell '10'"),
        ("5 6 7\n2 0 3", 1, "unknown cell '5'"),
        ("..o.\nS..G", 1, "unknown cell 'o'"),
        ("S..G\n..oo", 2, "unknown cell 'o'"),
        ("S.G\n010", 2, "mixes"),
        ("S0G", 1, "mixes"),
        ("2,,3", 1, "cell 2 of this row is empty"),
        ("2\t\t3\t0", 1, "cell 2 of this row is empty"),
        ("2,0,3,\n,0,1,0", 2, "starts with an empty cell"),
        ("2 0 3\n0 0", 2, "has 2 cells"),
        ("2 0\n0 3", 1, "size line"),
        ("S..\n...", 1, "no goal"),
        ("G..\n...", 1, "no start"),
        ("S.G\n...\n..S", 3, "2 starts"),
        ("S.G\n\n...", 3, "no start"),
        ("S.#\nXXXX\n.G.", 2, "'XXXX' stands inside a board"),
        ("Mine\nS.#\n\n--\nsee below\n\n...\nxx\n.G.", 4, "'--' stands inside"),
        ("...\nXXXX\nS.G", 2, "stands inside"),
        ("S.G\nXXXX\n.#.", 2, "stands inside"),
        ("2,0,1\nTotal\n0,3,0", 2, "stands inside"),
        ("One\nS.#\nTwo\nS.G", 2, "no goal"),
        ("One\nS.G\nTwo\nS..", 4, "no goal"),
        ("S.#\nThe end", 1, "no goal"),
        ("S.#\nTwo:\nS.G0", 1, "no goal"),
        ("2\n2 1\n2 3", 1, "count is 2, but 1"),
        ("2 1\n2 3\n0 0\n2 1\n2 3", 4, "after the closing 0 0"),
        ("2001 1\n2 3", 1, "limit"),
        ("9" * 50 + " 5\n2 3", 1, "limit"),
        ("SG" + "." * 2000, 1, "limit"),
        ("S\nG\n" + ".\n" * 2000, 2001, "limit"),
        ("6 4 1 1 1 0 0 1 3 1 0 0 1 0 0 1 0 2", 1, "has 4 cells"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(text, line, cause):
    with pytest.raises(InputError, match=rf"^b\.txt, line {line}: .*{cause}"):
        parse(text, "b.txt")


@pytest.mark.parametrize("value", ["NaN", "NULL", "None", "FALSE", "#VALUE!", "#DIV/0!", "<NA>"])
@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("count", [1, 3, 4])
def test_a_row_of_missing_values_is_never_a_title(value, separator, count):
    rows = ["0 0 0 3", "2 0 0 1"]
    for before in (0, 1, 2):
        bad = " ".join([value] * count + ["0"] * (4 - count))
        text = "\n".join([*rows[:before], bad, *rows[before:]]).replace(" ", separator)
        with pytest.raises(InputError, match=f"line {before + 1}: unknown cell '{value}'"):
            parse(text)


@pytest.mark.parametrize(
    ("text", "line", "cell"),
    [
        ("oo#o\nS...\n.G..", 1, "o"),
        ("Stage 1\no#o#o\n\nS...\n.G..", 2, "o"),
        ("S...\n.G..\nxxxx", 3, "x"),
        ("□□■\nS.G", 1, "□"),
        ("rock,ice,1\n2,0,3", 1, "rock"),
        ("ice ice rock\n2 0 3", 1, "ice"),
        ("NaN,,\n2,0,3", 1, "NaN"),
        ("3 2\nNaN 0 1\n2 0 3", 2, "NaN"),
    ],
)
def test_a_line_in_the_shape_of_a_row_is_never_a_title(text, line, cell):
    with pytest.raises(InputError, match=f"line {line}: unknown cell '{cell}'"):
        parse(text)


@pytest.mark.parametrize(
    "text",
    [
        "Map\nS.G",
        "Q1a:\nS.G",
        "問題1\nS.G",
        "Round 1 final\n2 0 3",
        "A,B,C\n2,0,3",
        "Q1a\n3 1\n203",
    ],
)
def test_a_title_as_wide_as_its_board(text):
    assert [(each, each.name) for each in parse(text)] == [(board("S.G"), text.split("\n")[0])]


@pytest.mark.parametrize("first", ["oo#o", "abcd", "Title", list("wxyz"), ["NaN", "0", "1", "0"]])
def test_each_string_in_a_list_is_a_row(first):
    with pytest.raises(InputError, match="line 1"):
        Board([first, "S...", ".G.."])


@pytest.mark.parametrize("value", [None, 3, "a\0.svg"])
def test_a_wrong_argument_is_a_clear_error(value):
    for call in (read, parse, satcurl.solve("S.G").draw, lambda name: Board("S.G", [name])):
        with pytest.raises(satcurl.SatcurlError):
            call(value)


@pytest.mark.parametrize("text", ["", "\n\n", "0 0\n", "only words", ";;;\n"])
def test_a_file_without_a_board(text):
    with pytest.raises(InputError, match="no board"):
        parse(text)


def test_a_file_past_the_limit_or_missing(write, monkeypatch):
    with pytest.raises(InputError, match=r"nowhere\.txt: No such file"):
        read("nowhere.txt")
    monkeypatch.setattr(reader, "MAX_FILE_MIB", 1)
    with pytest.raises(InputError, match="limit is 1 MiB"):
        read(write("big.txt", "S.G\n" + "\n" * 2**20))


PIECES = [
    *"0123456789.#SGsg ,;\t\n\n\n\"'[]-e\xa0\ufeff²٣x",
    "0 0\n",
    "2 1\n",
    "2 3\n",
    "1.0",
    "Case",
]


@settings(max_examples=400)
@given(st.binary() | st.text().map(str.encode) | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_input_gives_boards_or_a_clear_error(data):
    try:
        assert parse(data, "fuzz")
    except InputError as error:
        assert str(error).startswith("fuzz")


def test_one_changed_character_gives_boards_of_the_same_size_or_a_clear_error():
    rng = Random(0)
    for seed in range(3000):
        (original,) = random_boards(1, seed)
        text = list(rng.choice([str(original), contest_text([original])]))
        place = rng.choice([i for i, character in enumerate(text) if character not in " \n"][2:])
        text[place] = rng.choice("o4x-?")
        try:
            (found,) = parse("".join(text))
        except InputError:
            continue
        assert found == original


ODD_NAMES = ["", " ", "a\n1 1\n2", "0 1 " * 40, "#" * 99, '"x"', "x;", " x ", "\u200b", "\udcff"]


@pytest.mark.parametrize("name", [None, "Round one", "盤面", "0 0", "a\u2028b", *ODD_NAMES])
def test_a_written_name_is_read_back(name):
    boards = [Board("S.G", name), Board("S\nG", "other"), Board("SG\n..", name)]
    satcurl.write(boards, "b.txt")
    assert [(each, each.name) for each in satcurl.read("b.txt")] == [(b, b.name) for b in boards]


@given(st.text(min_size=1))
def test_any_name_is_read_back(name):
    assert parse(contest_text([Board("S.G", name)], names=True).encode())[0].name == name


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_compressed_file_is_known_by_its_contents_and_limited_by_them(module, monkeypatch):
    monkeypatch.setattr(reader, "MAX_FILE_MIB", 1)
    Path("b").write_bytes(module.compress(b"S.G"))
    assert read("b") == [Board("S.G")]
    Path("b").write_bytes(module.compress(b"S.G" + b"\n" * 2**20))
    with pytest.raises(InputError, match="limit is 1 MiB"):
        read("b")


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_every_writer_compresses_by_the_suffix(suffix, module, cli):
    writers = [
        lambda name: satcurl.write("S.G", name),
        lambda name: cli("generate", "--size", 4, "-o", name),
        lambda name: cli("export", "-", "-o", name, stdin="S.#G"),
        lambda name: satcurl.export("S.#G", name, "minizinc"),
    ]
    for write in writers:
        write("plain")
        write(f"packed.{suffix}")
        assert module.open(f"packed.{suffix}").read() == Path("plain").read_bytes()


@pytest.mark.parametrize("name", ["b.txt", "b.xz"])
def test_no_more_is_written_than_can_be_read(name, monkeypatch, cli):
    monkeypatch.setattr(reader, "MAX_FILE_MIB", 1)
    spare = 2**20 - len(contest_text([Board("S.G", "x")], names=True))
    largest = Board("S.G", "x" + "x" * spare)
    satcurl.write(largest, name)
    with pytest.raises(satcurl.UsageError, match="more than 1 MiB"):
        satcurl.write(Board("S.G", largest.name + "x"), name)
    with pytest.raises(satcurl.UsageError, match="more than 1 MiB"):
        satcurl.generate("random", 100, count=53, output=name, watch=pytest.fail)
    assert cli("generate", "--size", 100, "--count", 53)[:2] == (2, "")
    assert [each.name for each in read(name)] == [largest.name]


def test_writing_nothing_and_reading_a_torn_archive():
    satcurl.write("S.G", "b.gz")
    with pytest.raises(satcurl.UsageError, match="no board"):
        satcurl.write([], "b.gz")
    Path("b.gz").write_bytes(Path("b.gz").read_bytes()[:-9])
    with pytest.raises(InputError, match="cannot decompress"):
        satcurl.read("b.gz")
