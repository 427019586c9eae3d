"""An outside program in a study: its words, its build and the files that they name."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from satcurl.errors import UsageError
from satcurl.runtime.commands import run_command
from satcurl.runtime.limits import Limits
from satcurl.runtime.words import split_command

MODEL_SUFFIXES = {".lp", ".mzn", ".pddl"}  # a command may write such a file for each board
COMPILED_SUFFIXES = {".c", ".cc", ".cpp", ".go", ".h", ".hpp", ".hs", ".rs"}
SOURCE_SUFFIXES = MODEL_SUFFIXES | COMPILED_SUFFIXES | {
    ".awk", ".bash", ".jar", ".java", ".jl", ".js", ".lua", ".pi", ".pl", ".py", ".r", ".rb", ".sh",
    ".so",
}  # fmt: skip
# A word may be a whole command, as after `sh -c`, and then its pieces name the files.
PIECE = re.compile(r"""[^\s=;:,|&<>()`'"]+""")

_IMPORT = re.compile(
    r"^[^#\n]*?\b(?:from|import|load|mod|require\w*)\b(?:.*\([^)]*\)|.*)", re.MULTILINE
)
# A name that a script puts together as it runs, such as `*.lp`, may be that of any such file.
_COMPOSED = re.compile(r"""(?:[*}"']|%s|\$\w+)(\.\w+)""")
_DYNAMIC = re.compile("import_module|__import__")


def words_of(command: str | Sequence[str], unfilled: Sequence[str] = ()) -> list[str]:
    """Raises UsageError for a shell's syntax, and for placeholders that nothing would fill in."""
    words = split_command(command)
    for name in unfilled:
        if any(f"{{{name}}}" in word for word in words):
            raise UsageError(f"{{{name}}} is not filled in for {shlex.join(words)!r}")
    return words


def fill(words: Sequence[str], **values: object) -> list[str]:
    for name, value in values.items():
        words = [word.replace(f"{{{name}}}", str(value)) for word in words]
    return list(words)


def check_runnable(words: Sequence[str], build_words: Sequence[str] = ()) -> None:
    if not words:
        raise UsageError("the command is empty")
    first = fill(build_words or words, python=sys.executable)[0]
    if "{out}" not in first and not shutil.which(first):
        raise UsageError(f"{first!r} is not a program that can be run")


def build(words: Sequence[str], output: Path, cwd: Path) -> None:
    ended = run_command(fill(words, python=sys.executable, out=output), Limits(), cwd=cwd)
    if ended.code:
        raise UsageError(f"the build {shlex.join(words)!r} failed: {ended.errors[-1000:]}")


def possible_files(words: Sequence[str]) -> list[str]:
    """All that may be a file in a command, as the command spells it, and its program first."""
    # A program without a slash is looked for on PATH, and never in the working folder.
    names = [word if "/" in word else shutil.which(word) or "" for word in words[:1]]
    for word in words[1:]:
        names += [word, word.partition("=")[2], *PIECE.findall(word)]
    for flag, module in pairwise(words):
        stem = module.replace(".", "/")
        names += [f"{stem}.py", f"{stem}/__main__.py"] if flag == "-m" and stem != "satcurl" else []
    return [name for name in dict.fromkeys(names) if name and not name.startswith("/dev/")]


def is_source(path: Path) -> bool:
    return path.suffix.lower() in SOURCE_SUFFIXES or text_of(path, 2) == "#!"


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def is_code(path: Path) -> bool:
    """Such a file is never taken for a command's output."""
    return is_source(path) and path.suffix.lower() not in MODEL_SUFFIXES


def is_system(path: Path) -> bool:
    return any(map(path.is_relative_to, ("/bin", "/usr", sys.prefix)))


def is_installed(path: Path) -> bool:
    """Such a program, as an interpreter is, would not run from a copy."""
    return path.parent.name in ("bin", "sbin") and (is_system(path) or not is_source(path))


def with_neighbours(scripts: Iterable[Path]) -> list[Path]:
    """The scripts, and the sources beside them that they mention, at any depth."""
    found = list(scripts)
    for file in found:
        text = text_of(file)
        others = (other for other in _sources_beside(file) if other not in found)
        found += [other for other in others if _mentions(file, text, other)]
    return found


def _mentions(file: Path, text: str, other: Path) -> bool:
    """Whether a file's text names or imports another file, or its language does that unasked."""
    named = other.name in text and bool(re.search(rf"(?<!\w){re.escape(other.name)}\b", text))
    if not is_source(file):  # a compiled program holds the names of its sources, but reads none
        return named and other.suffix.lower() not in COMPILED_SUFFIXES
    one_package = file.suffix == other.suffix and file.suffix in (".go", ".jar", ".java")
    if named or one_package or other == file.with_name("__init__.py"):
        return True
    module = other.relative_to(file.parent).parts[0].partition(".")[0]
    imported = module in re.findall(r"[\w-]+", " ".join(_IMPORT.findall(text)))
    return imported or other.suffix in _COMPOSED.findall(text) or bool(_DYNAMIC.search(text))


def _sources_beside(script: Path) -> list[Path]:
    """The source files in the script's folder, and in the Python packages there."""
    files = list(script.parent.iterdir())
    for package in script.parent.glob("*/__init__.py"):
        files += package.parent.rglob("*.py")
    return sorted(file for file in files if os.path.isfile(file) and is_source(file))  # noqa: PTH113


def text_of(path: Path, most: int = 1 << 20) -> str:
    """The start of a file, or nothing if it cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(most).decode(errors="replace")
    return ""


def moved_words(words: Sequence[str], cwd: Path, places: Mapping[Path, Path]) -> list[str]:
    """The command, with the files and folders that it names at their new places."""

    def moved(word: str) -> str:
        for name in filter(None, (word, word.partition("=")[2])):
            place = places.get(absolute(cwd / name))
            if place and (place.is_file() or Path(name).is_absolute()):
                return word.removesuffix(name) + str(place)
        return word if PIECE.fullmatch(word) else PIECE.sub(lambda piece: moved(piece[0]), word)

    on_path = [str(new) for old, new in places.items() if old.name in words[:1] and new.is_file()]
    return [*(on_path[:1] or map(moved, words[:1])), *map(moved, words[1:])]


def absolute(path: str | Path) -> Path:
    """Links stay, since a program may go by the name that it is called under."""
    return Path(os.path.abspath(path))  # noqa: PTH100
