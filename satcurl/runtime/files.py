"""Reading inputs, and writing files whole or not at all, and never over an input."""

import contextlib
import errno
import importlib
import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from satcurl.errors import InputError, UsageError
from satcurl.runtime.scratch import temporary

StrPath = str | os.PathLike[str]
Content = str | bytes | Iterable[str | bytes]
STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")
# The module that decompresses a file, by how the file begins.
COMPRESSED = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d1AY&SY", "lzma": rb"\xfd7zXZ"}
# By device and inode, so that links and other spellings of a path are caught.
_inputs: ContextVar[set[tuple[int, int] | None]] = ContextVar("inputs")


@contextlib.contextmanager
def protecting_inputs() -> Iterator[None]:
    """Inside this block, writing to a file that was passed to `note_input` is refused."""
    token = _inputs.set(_inputs.get(set()))
    try:
        yield
    finally:
        _inputs.reset(token)


def fill_standard_descriptors() -> None:
    """Open the null device on any closed one of 0, 1 and 2, or the next file would get it."""
    for number in range(3):
        try:
            os.fstat(number)
        except OSError:
            # Writing to a closed standard output must still fail.
            os.set_inheritable(
                os.open(os.devnull, os.O_WRONLY if number == 2 else os.O_RDONLY), True
            )


def as_path(path: StrPath, what: str) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in (name := os.fsdecode(path)) or not name:
        raise UsageError(f"{what} must be a path, not {path!r}")
    return Path(name)


def note_input(file: StrPath | int) -> None:
    """Say that the command reads this path or file descriptor."""
    _inputs.get(set()).add(_identity(file))


def read_input(path: StrPath, most_mib: int) -> tuple[bytes, str]:
    """The decompressed contents of a file or of "-", and its name. Raises InputError."""
    name, most = "<stdin>" if path == "-" else os.fspath(path), most_mib << 20
    note_input(0 if path == "-" else path)
    try:
        with (
            contextlib.nullcontext(sys.stdin.buffer)
            if path == "-"
            else Path(path).open("rb") as file
        ):
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error
    module = next((each for each, start in COMPRESSED.items() if re.match(start, data)), None)
    if module and len(data) <= most:
        try:
            data = importlib.import_module(module).open(io.BytesIO(data)).read(most + 1)
        except Exception as error:  # each module has errors of its own
            raise InputError(f"{name}: cannot decompress it: {error}") from None
    if len(data) > most:
        raise InputError(f"{name}: the file is too large; the limit is {most_mib} MiB")
    return data, name


def check_output(path: StrPath) -> None:
    """Raise UsageError if the path is a noted input, or the source of an imported module."""
    if is_stream(path) or (identity := _identity(path)) is None:
        return
    modules = list(sys.modules.values()) if os.path.realpath(path).lower().endswith(".py") else []
    sources = (getattr(module, "__dict__", {}).get("__file__") for module in modules)
    if identity in _inputs.get(set()) or identity in map(_identity, filter(None, sources)):
        raise UsageError(f"{path} is an input of this command; choose another name for the output")


def is_stream(path: StrPath) -> bool:
    """Whether this is standard output, a pipe or a device, and so no ordinary file."""
    file = Path(path)
    return str(path) in STANDARD_OUTPUT or file.is_fifo() or file.is_char_device()


def write_atomically(path: StrPath, content: Content) -> None:
    """A failure or a signal leaves an earlier file of that name as it was.

    `-` is standard output, and a name that ends in `.gz`, `.bz2` or `.xz` is compressed.
    """
    write_together([(path, content)])


def write_together(files: Iterable[tuple[StrPath, Content]]) -> None:
    """Like `write_atomically`, but no file is replaced until all of them are written."""
    with contextlib.ExitStack() as cleanup:
        drafts = []
        for path, content in files:
            check_output(path)
            blocks = _blocks(path, content)
            with naming_errors(path):
                if str(path) in STANDARD_OUTPUT:
                    _print(blocks)
                elif is_stream(path):
                    with Path(path).open("wb") as stream:
                        stream.writelines(blocks)
                else:
                    target = Path(os.path.realpath(path))
                    draft = target.with_name(f".satcurl-{os.urandom(8).hex()}.part")
                    _write_draft(cleanup.enter_context(temporary(draft)), target, blocks)
                    drafts.append((path, draft, target))
        for path, draft, target in drafts:
            with naming_errors(path):
                draft.replace(target)


@contextlib.contextmanager
def naming_errors(path: StrPath) -> Iterator[None]:
    """Put this path into any OSError, as the error of a failed write names no file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _blocks(path: StrPath, content: Content) -> Iterator[bytes]:
    parts = [content] if isinstance(content, str | bytes) else content
    blocks = (part.encode() if isinstance(part, str) else part for part in parts)
    if compressor := _compressor(Path(path).suffix.lower()):
        yield from map(compressor.compress, blocks)
        yield compressor.flush()
    else:
        yield from blocks


def _write_draft(draft: Path, target: Path, blocks: Iterable[bytes]) -> None:
    if target.is_dir():  # the rename would fail, perhaps after others
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    target.parent.mkdir(parents=True, exist_ok=True)
    with draft.open("xb") as file:
        if target.is_file():
            old = target.stat()
            with contextlib.suppress(OSError, AttributeError):  # Windows has no `chown`
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        file.writelines(blocks)


def _print(blocks: Iterable[bytes]) -> None:
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.writelines(blocks)
    else:  # as in a notebook
        sys.stdout.writelines(block.decode() for block in blocks)
    sys.stdout.flush()


def _compressor(suffix: str) -> Any:
    """None if the suffix asks for no compression. The levels are low, as formulas are large."""
    if suffix == ".gz":
        import zlib

        return zlib.compressobj(3, wbits=16 + zlib.MAX_WBITS)  # gzip's header, with no date in it
    if suffix == ".bz2":
        import bz2

        return bz2.BZ2Compressor(1)
    if suffix == ".xz":
        import lzma

        return lzma.LZMACompressor(preset=1)
    return None


def _identity(file: StrPath | int) -> tuple[int, int] | None:
    try:
        status = os.stat(file)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
