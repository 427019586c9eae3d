"""The `satcurl` command."""

# PYTHON_ARGCOMPLETE_OK
import argparse
import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn, TextIO

from satcurl.errors import SatcurlError
from satcurl.runtime.files import fill_standard_descriptors, protecting_inputs
from satcurl.version import __version__

# Each is a module with EXAMPLES, add_arguments(parser) and run(args).
COMMANDS = {
    "solve": "print the fewest throws for each board",
    "replay": "say whether your own plan wins, and whether it is shortest",
    "draw": "draw a board and its plan as SVG, PNG or GIF",
    "list": "show the encodings, back ends, strategies and pruning levels",
    "crosscheck": "test an encoding against the oracle and shrink any counterexample",
    "export": "write a board's model for other solvers",
    "prove": "write certificates: the plan, and a DRAT proof that none is shorter",
    "verify": "check certificates",
    "generate": "make seeded families of boards",
    "compare": "say which encoding is better, and why",
    "bench": "run an experiment, or resume it",
    "report": "turn an experiment's results into a page, figures and tables",
    "completion": "print the shell code for tab completion",
}
INTERRUPTED, CLOSED_PIPE = 130, 141


def build_parser(only: str | None = None) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="satcurl",
        description="A constraint solver for Curling 2.0, and a bench for its encodings.",
        epilog="examples:\n  satcurl solve examples/board.txt --show\n  satcurl solve --help",
        formatter_class=layout,
    )
    version = f"satcurl {__version__}"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name in [only] if only in COMMANDS else COMMANDS:
        module = importlib.import_module(f"satcurl.cli.{name}")
        command = commands.add_parser(
            name,
            help=COMMANDS[name],
            description=module.__doc__,
            epilog="examples:\n" + "\n".join(f"  {line}" for line in module.EXAMPLES),
            formatter_class=layout,
        )
        module.add_arguments(command)
        command.add_argument("--version", action="version", version=version)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str]) -> int:
    try:
        parser = build_parser(argv[0] if argv else None)
        if "_ARGCOMPLETE" in os.environ:
            import argcomplete

            argcomplete.autocomplete(parser)
        try:
            args = parser.parse_args(argv or ["--help"])
            with protecting_inputs():
                code: int = args.run(args)
        except SystemExit as usage:
            code = int(usage.code or 0)
        sys.stdout.flush()
        return code
    except SatcurlError as error:
        return _fail(str(error), error.exit_code)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        return CLOSED_PIPE
    except MemoryError:
        return _fail("the system ran out of memory", 3)
    except OSError as error:
        return _fail(f"{error.filename or 'cannot go on'}: {error.strerror or error}", 2)
    except ImportError as error:
        # Ctrl-C during the import of a compiled module arrives wrapped like this.
        if not isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
            raise
        return _fail("interrupted", INTERRUPTED)


def run() -> NoReturn:
    gc.set_threshold(10_000, 20, 100)  # models are many small objects with no cycles
    fill_standard_descriptors()
    if sys.platform == "linux":
        # Binding all of OR-Tools' symbols as it loads would take a fifth of a small solve.
        sys.setdlopenflags(os.RTLD_LAZY)
    sys.stdin = sys.stdin or os.fdopen(0)
    sys.stdout, sys.stderr = _buffered(1, sys.stdout), _buffered(2, sys.stderr)
    code = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    # A normal exit would wait for a solver thread that is still loading a large model.
    os._exit(code)


def _buffered(number: int, stream: TextIO | None) -> TextIO:
    """Under PYTHONUNBUFFERED, Python's own streams drop the rest of a short write in silence."""
    by_line = stream is None or stream.line_buffering or getattr(stream, "write_through", False)
    encoding = stream.encoding if stream else None
    return os.fdopen(number, "w", 1 if by_line else -1, encoding, "backslashreplace", closefd=False)


def _fail(message: str, code: int) -> int:
    with contextlib.suppress(OSError):
        print(f"satcurl: {message}", file=sys.stderr)
    return code
