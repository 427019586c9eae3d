"""The record of one run: a line of runs.jsonl. docs/experiments.md describes each key."""

import json
import re
import sys
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from satcurl.lab.results.privacy import without_home
from satcurl.plugins import Choice
from satcurl.solving.config import Option, options_of

FORMAT = 2

RunOutcome = Literal["solved", "timeout", "memory", "crash", "wrong"]
OUTCOMES: tuple[RunOutcome, ...] = get_args(RunOutcome)
FAILURES: list[str] = [outcome for outcome in OUTCOMES if outcome != "solved"]
EntrantKind = Literal["solver", "oracle", "command"]
Count = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0)]
Limit = Annotated[float, Meta(gt=0, le=sys.float_info.max)]
Hash = Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]

# In `Record.uses`: the entrant may call any part of satcurl.
ANY_OF_SATCURL = "satcurl"
# In `config.params` of a comparison, as presolve would rewrite the models that it compares.
NO_PRESOLVE = {"cp_model_presolve": False, "cp_model_probing_level": 0}
_SURROGATE = re.compile("[\ud800-\udfff]")


def _stored(name: str, option: Option) -> tuple[str, Any, Any]:
    if option.owner:
        return name, dict[str, Any], {}
    return name, (str if option.type is Choice else option.type) | None, None


_Method: Any = msgspec.defstruct(
    "Method", [_stored(*each) for each in options_of("method").items()]
)


class RunConfig(_Method, Struct, kw_only=True):  # type: ignore[misc]
    """An entrant's options and the limits of one run. What does not apply to it is empty."""

    command: list[str] = []
    build: list[str] = []
    time_limit: Limit
    memory_limit: Limit
    max_throws: Count | None
    seed: Count


class Record(Struct, kw_only=True):
    """Keys with a default are missing from some records."""

    format: int
    key: str

    # The board, at its throw limit.
    instance: str
    board_hash: Hash
    name: str | None
    source: str
    family: str
    parameters: dict[str, str]
    width: Count
    height: Count
    bricks: Count
    board_bound: Count | None
    known_optimum: int | None = None  # -1 if no number of throws wins

    # The entrant.
    entrant: str
    entrant_name: str | None
    position: int
    kind: EntrantKind
    source_hash: str
    uses: tuple[str, ...] = (ANY_OF_SATCURL,)  # the code on which its lower bounds rest
    config: RunConfig
    horizon_offset: int | None
    compared: bool = False  # the run is part of a comparison of encodings

    # What it claimed.
    outcome: RunOutcome
    status: Literal["optimal", "unreachable", "feasible", "unknown"]
    throws: Count | None
    plan: str | None
    lower_bound: Count
    oracle: Literal["agrees", "disagrees", "out of budget", "off"]
    decided_by: str | None
    relaxed_bound: Count | None
    stopped_by: str | None = None
    reason: str | None
    output: str | None = None  # the file, in the results folder, with what a command printed

    # What it cost.
    variables: Count | None
    constraints: Count | None
    calls: list[dict[str, Any]]
    seconds: dict[str, float]
    time: Amount | None
    cpu_seconds: Amount | None = None  # over the span of `time`; in format 1, of the whole process
    peak_mib: Amount | None = None
    finished: str | None = None
    versions: dict[str, str] = {}
    machine: dict[str, Any] = {}

    # Its model, if the run has an offset and built one. docs/comparing-encodings.md defines these.
    model: Literal["formula", "lazy", "native"] | None = None
    cnf_variables: Count | None = None
    clauses: Count | None = None
    literals: Count | None = None
    rules: dict[str, Count] | None = None
    tree: Count | None = None
    tree_at_least: Count | None = None  # the sequences that were found, if the count was cut off
    scattered: Amount | None = None

    def __post_init__(self) -> None:
        if self.outcome == "solved" and self.time is None:
            raise ValueError("a solved run needs its `time`")
        if self.status in ("optimal", "feasible") and not self.throws:
            raise ValueError(f"a run that is {self.status} needs its `throws`")
        if self.plan is not None and len(self.plan) != self.throws:
            raise ValueError("`throws` is not the length of `plan`")
        if self.kind == "solver" and self.config.encoding is None:
            raise ValueError("a solver's run needs its `config.encoding`")


class NewerFormat(ValueError):
    pass


def encode(fields: dict[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT, **fields}).encode() + b"\n"


def decode(line: bytes) -> Record:
    """Raises ValueError, with the key at fault."""
    fields = json.loads(line)
    if isinstance(fields, dict) and type(fields.get("format")) is int and fields["format"] > FORMAT:
        raise NewerFormat(f"results format {fields['format']} is unknown; upgrade satcurl")
    if b"\\ud" in line:
        # A file name that is not UTF-8 leaves lone surrogates, which cannot be printed.
        fields = json.loads(_SURROGATE.sub("\ufffd", json.dumps(fields, ensure_ascii=False)))
    record = msgspec.convert(fields, Record)
    record.reason = record.reason and without_home(record.reason)  # earlier releases left it in
    if "compared" not in fields:
        _mend_older(record)
    return record


def _mend_older(record: Record) -> None:
    """What releases without `compared` left out of a record, or stated wrongly."""
    if record.horizon_offset is not None:  # neither method ever ran at a fixed horizon
        record.config.split = record.config.idle = False
    if record.config.encoding == "table":
        record.model = "native"
