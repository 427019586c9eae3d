"""Who takes part: solver configurations, the oracle and outside commands."""

import hashlib
import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from satcurl.backends import open_backend
from satcurl.errors import UsageError
from satcurl.plugins import load_encoding
from satcurl.puzzle import oracle
from satcurl.solving.config import Config

AXES = ("encoding", "backend", "strategy", "prune", "amo", "params")


@dataclass(frozen=True)
class Entrant:
    kind: str  # solver, oracle or command
    config: dict[str, Any]
    source_hash: str
    name: str | None = None
    families: Sequence[str] = ()  # all, if empty
    # What a run needs besides, which may differ between two runs of the same entrant.
    payload: dict[str, Any] = field(default_factory=dict)

    def identity(self, limits: Mapping[str, float]) -> str:
        """The same for results that may be pooled. An encoding file's place does not matter."""
        config = dict(self.config)
        if "encoding" in config:
            config["encoding"] = Path(config["encoding"]).name
        return digest([self.kind, config, self.source_hash, limits])


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def solver_entrants(
    axes: Mapping[str, Sequence[Any]], solver_command: str | None, base: Path
) -> tuple[list[Entrant], list[str]]:
    """The product of the axes, and a remark for each impossible pair that was left out.

    The at-most-one lowering applies to SAT solvers only, and parameters to CP-SAT only.
    """
    entrants: list[Entrant] = []
    remarks = []
    for values in product(*axes.values()):
        chosen = dict(zip(axes, values))
        name = chosen.get("encoding", Config.encoding)
        encoding = chosen["encoding"] = load_encoding(base / name if name.endswith(".py") else name)
        backend, backends = chosen.get("backend", Config.backend), axes.get("backend", ())
        if backend != "cpsat" and encoding.native and len(backends) * len(axes["encoding"]) > 1:
            remarks.append(f"left out {name} on {backend}: it runs on cpsat only")
            continue
        if "cpsat" in backends and len(set(backends)) > 1:
            chosen.pop("amo" if backend == "cpsat" else "params", None)
        if backend == "external" or "external" not in backends:
            chosen["solver_command"] = solver_command
        config = Config(**chosen)
        open_backend(config.settings())
        described = {key: config.describe()[key] for key in (*AXES, "solver_command")}
        # The same value, typed on the command line or in a study file, is the same entrant.
        described["params"] = {key: str(value).lower() for key, value in config.params.items()}
        source = None if encoding.source is None else encoding.source.hex()
        payload = {"source": source, "params": dict(config.params), "native": encoding.native}
        entrants.append(
            Entrant("solver", described | {"encoding": name}, encoding.digest(), payload=payload)
        )
    if not entrants:
        raise UsageError("; ".join(remarks))
    return entrants, list(dict.fromkeys(remarks))


def oracle_entrant() -> Entrant:
    return Entrant("oracle", {}, digest(Path(oracle.__file__).read_text()), name="oracle")


def command_entrant(
    command: str | Sequence[str], build: str | Sequence[str], base: Path, output: Path
) -> Entrant:
    """A program that reads a contest file on standard input. No shell is involved."""
    words, build_words = _words(command), _words(build)
    if not words:
        raise UsageError("the command is empty")
    places = {"dir": str(base.resolve()), "out": str(output.resolve())}
    program = fill(build_words or words, places)[0]
    if not shutil.which(program):
        raise UsageError(f"{program!r} is not a program that can be run")
    # An edit to a script or to a source file makes a new entrant, as an edited encoding does.
    files = fill([word for word in words + build_words if "{out}" not in word], places)
    contents = [
        hashlib.sha256(Path(file).read_bytes()).hexdigest()
        for file in files
        if file != sys.executable and len(file) < 250 and Path(file).is_file()
    ]
    config = {"command": words, "build": build_words}
    return Entrant("command", config, digest(contents), shlex.join(words), payload=places)


def build(entrant: Entrant) -> None:
    if words := fill(entrant.config.get("build", []), entrant.payload):
        done = subprocess.run(words, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise UsageError(f"the build of {entrant.name} failed: {done.stderr[-1000:]}")


def fill(words: Sequence[str], values: Mapping[str, Any]) -> list[str]:
    for name, value in {"python": sys.executable, **values}.items():
        words = [word.replace(f"{{{name}}}", str(value)) for word in words]
    return list(words)


def _words(command: str | Sequence[str]) -> list[str]:
    try:
        return shlex.split(command) if isinstance(command, str) else list(command)
    except ValueError as error:
        raise UsageError(f"the command cannot be split into words: {error}") from None
