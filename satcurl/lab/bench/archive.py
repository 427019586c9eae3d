"""The studies that a results folder keeps, so that it can be run again without their sources.

`studies/N.json` lists a study's boards and entrants. The user's files are only in `code/`, so what
a reader finds there is what a rerun executes.
"""

import json
import os
import shlex
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from satcurl.errors import InputError, SatcurlError
from satcurl.lab.bench.storage import BoardRef, keep_boards, kept_boards
from satcurl.lab.bench.study import BoardSet, Study
from satcurl.lab.entrants.entrant import Declared, Entrant, import_folders, solver_entrant
from satcurl.lab.entrants.hashes import digest, file_hash
from satcurl.lab.entrants.identity import Enrolled
from satcurl.lab.results.log import write_file
from satcurl.lab.results.record import Count, Limit

FORMAT = 3
STUDIES, CODE = "studies", "code"
Remark = Callable[[str], None]


class _Entrant(Declared, Struct, kw_only=True):
    copies: dict[str, str] = {}  # where the folder keeps each file, by its original path
    function_files: dict[str, str] = {}  # where it keeps each function's source, by its option
    lacks: list[str] = []  # what those sources would need in order to run alone
    not_kept: list[str] = []  # the names of the other files that it read


class _Boards(Struct):
    boards: list[BoardRef]
    source: str
    family: str | None
    max_throws: list[Count | None]


class _Study(Struct):
    format: int
    limits: dict[str, Limit]
    seeds: list[Count]
    horizon_offsets: list[int]
    entrants: list[_Entrant]
    boards: list[_Boards]
    compare: bool = False


class KeptStudy:
    """A study's place in a folder. It is kept again whenever its runs show more of its code."""

    def __init__(self, folder: Path, study: Study, entrants: Sequence[Enrolled]) -> None:
        self._folder, self._study, self._entrants = folder, study, entrants
        self._boards = [
            _Boards(keep_boards(folder, s.boards), s.source, s.family, list(s.max_throws))
            for s in study.board_sets
        ]
        content, earlier = self._with_code_kept(), _files(folder)
        number = int(earlier[-1].stem) + 1 if earlier else 1
        same = (file for file in earlier if file.read_bytes() == content)
        self._file = next(same, folder / STUDIES / f"{number}.json")
        if not self._file.exists():
            if study.file is not None:
                write_file(self._file.with_suffix(".toml"), study.file)
            write_file(self._file, content)

    def update(self) -> None:
        write_file(self._file, self._with_code_kept())

    def _with_code_kept(self) -> bytes:
        study, entrants = self._study, [_keep_code(self._folder, e) for e in self._entrants]
        limits, seeds, offsets = dict(study.limits), list(study.seeds), list(study.offsets)
        stored = _Study(FORMAT, limits, seeds, offsets, entrants, self._boards, study.compare)
        return json.dumps(msgspec.to_builtins(stored)).encode()


def _keep_code(folder: Path, enrolled: Enrolled) -> _Entrant:
    entrant, sources, cwd = enrolled.entrant, enrolled.sources(), enrolled.cwd()
    hashes = {str(file): file_hash(file) or "" for file in sources}
    copies = _places(hashes, cwd if entrant.files else None)
    for original, copy in copies.items():
        if not (folder / copy).exists():
            write_file(draft := folder / f"{copy}.part", Path(original).read_bytes())
            shutil.copymode(original, draft)
            draft.replace(folder / copy)
    function_files = {}
    for option, source in entrant.function_sources.items():
        function_files[option] = f"{CODE}/{digest(source.text)}/{option}.py"
        write_file(folder / function_files[option], source.text)
    read = {Path(name).name for name, hashed in enrolled.files().items() if hashed}
    return _Entrant(
        **_declared(replace(entrant, cwd=cwd)),
        copies=copies,
        function_files=function_files,
        lacks=[name for source in entrant.function_sources.values() for name in source.lacks],
        not_kept=sorted(read - {file.name for file in sources}),
    )


def _declared(entrant: Declared) -> dict[str, Any]:
    return {key: getattr(entrant, key) for key in Declared.__struct_fields__}


def _places(hashes: Mapping[str, str], cwd: str | None = None) -> dict[str, str]:
    """Where the folder keeps each of these files. They stay in their places among each other."""
    if not (files := list(map(Path, hashes))):
        return {}
    root = Path(os.path.commonpath([*(file.parent for file in files), *filter(None, [cwd])]))
    while root / "__init__.py" in files and root != root.parent:
        root = root.parent
    inside = [str(file.relative_to(root)) for file in files]
    home = digest(sorted(zip(inside, hashes.values())))
    return {file: f"{CODE}/{home}/{path}" for file, path in zip(hashes, inside)}


def kept_studies(folder: Path, remark: Remark) -> list[Study]:
    """Every study that was run into the folder. This runs the plug-ins that are stored there."""
    if not (files := _files(folder)):
        raise InputError(
            f"{folder} keeps no study to run again (results of format 1 have none); "
            "give the study file or the board files"
        )
    remark(f"this runs the code that is stored in {folder}, so it must be a folder that you trust")
    studies = [_study(folder.resolve(), file) for file in files]
    if not any(study.entrants for study in studies):
        raise InputError("; ".join(text for study in studies for text in study.remarks))
    return studies


def _files(folder: Path) -> list[Path]:
    numbered = (file for file in (folder / STUDIES).glob("*.json") if file.stem.isdecimal())
    return sorted(numbered, key=lambda file: int(file.stem))


def _study(folder: Path, file: Path) -> Study:
    remarks: list[str] = []
    try:
        document = json.loads(file.read_bytes())
        if document["format"] == 1:
            document["entrants"] = list(map(_from_format_1, document["entrants"]))
        elif document["format"] not in (2, FORMAT):
            raise InputError(f"study format {document['format']!r} is unknown; upgrade satcurl")
        stored = msgspec.convert(document, _Study)
        if stored.format < 3 and stored.horizon_offsets:  # neither ran, whatever the options said
            for each in stored.entrants:
                each.options |= {"split": False, "idle": False} if each.kind == "solver" else {}
        limits = {name: stored.limits[name] for name in ("time_limit", "memory_limit")}
        revived = [_revived(folder, each, limits, remarks.append) for each in stored.entrants]
    except SatcurlError as error:
        raise InputError("; ".join([f"{file}: {error}", *remarks[-1:]])) from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file}: the stored study is damaged ({error!r})") from None
    board_sets = [
        BoardSet(kept_boards(folder, each.boards), each.source, each.family, each.max_throws)
        for each in stored.boards
    ]
    toml, entrants = file.with_suffix(".toml"), list(filter(None, revived))
    text = toml.read_bytes() if toml.is_file() else None
    seeds, offsets = stored.seeds, stored.horizon_offsets
    return Study(board_sets, entrants, seeds, offsets, limits, remarks, text, stored.compare)


def _revived(
    folder: Path, stored: _Entrant, limits: Mapping[str, float], remark: Remark
) -> Entrant | None:
    """It runs from its original files while they equal the copies, as data may lie beside them."""
    label = stored.name or stored.options["encoding"]
    if stored.lacks:
        remark(
            f"left out {label}: a function's stored source cannot run alone, as it lacks "
            f"{', '.join(stored.lacks)}. Run it from its notebook or script, or put it in a file"
        )
        return None
    copies = {Path(original): folder / copy for original, copy in stored.copies.items()}
    if missing := [copy for copy in copies.values() if not copy.is_file()]:
        raise InputError(f"{missing[0]} is missing")
    entrant = Entrant(**_declared(stored))
    in_place = all(file_hash(original) == file_hash(copy) for original, copy in copies.items())
    if not (in_place and entrant.start().is_dir()):
        entrant = entrant.moved(copies)
        if stored.not_kept:
            remark(f"{label} runs without {', '.join(stored.not_kept)}, which `files` did not list")
    elif entrant.plugin_files:  # the folders of its modules may have been on the caller's path
        entrant = replace(entrant, python_path=import_folders({f.parent for f in copies}))
    if entrant.kind != "solver":
        return entrant
    plugins = entrant.plugin_files | {k: str(folder / f) for k, f in stored.function_files.items()}
    names = {key: stored.options[key] for key in (*plugins, "solver_command")}
    options = stored.options | plugins | {"solver_command": shlex.join(entrant.words) or None}
    with entrant.surroundings():
        loaded = solver_entrant(options | dict(limits), names)
    given = ("name", "families", "files", "cwd")
    return replace(loaded, **{key: getattr(entrant, key) for key in given})


def _from_format_1(entrant: dict[str, Any]) -> dict[str, Any]:
    """That format kept a plug-in as a table of modules, and a function as a pickle."""
    program, plugins = entrant["program"] or {}, entrant["plugins"]
    modules = [each for plugin in plugins.values() for each in plugin.get("modules", {}).values()]
    return entrant | {
        "plugin_files": {
            option: plugin["modules"]["satcurl_plugin"]["path"]
            for option, plugin in plugins.items()
            if "modules" in plugin and "function" not in plugin
        },
        "lacks": [
            "all of its text (only a pickle was stored)"
            for plugin in plugins.values()
            if "function" in plugin
        ][:1],
        "words": program.get("words", []),
        "build": program.get("build", []),
        "files": list(program.get("files", {})),
        "cwd": program.get("cwd"),
        "copies": _places(program.get("files", {}))
        | {module["path"]: module["text"] for module in modules if module["text"]},
    }
