"""The studies that a results folder stores, so that it can be run again without their sources.

`studies/N.json` lists a study's boards and entrants, and `code/` has the files that the user named.
"""

import json
import os
import shlex
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from satcurl.errors import InputError, SatcurlError
from satcurl.lab.bench.storage import BoardRef, store_boards, stored_boards
from satcurl.lab.bench.study import BoardSet, Study
from satcurl.lab.entrants.commands import absolute, is_python, with_neighbours
from satcurl.lab.entrants.entrant import Entrant, import_folders, import_limits, solver_entrant
from satcurl.lab.entrants.hashes import digest, file_hash
from satcurl.lab.entrants.identity import Identity
from satcurl.lab.results.folder import STUDIES, study_files
from satcurl.lab.results.log import write_file
from satcurl.lab.results.privacy import homes, without_home
from satcurl.lab.results.record import Count, Limit
from satcurl.lab.results.roster import read_roster
from satcurl.runtime.scratch import is_temporary
from satcurl.wording import listed

FORMAT = 4
CODE = "code"
HOME = "{home}"  # stands for the home folder in the keys below, which hold full paths
PATH_KEYS = ("plugin_files", "words", "build", "files", "cwd", "copies", "unstored")
STORED_KEYS = (
    "kind", "options", "name", "families", "plugin_files", "words", "build", "files", "cwd"
)  # fmt: skip
MOST_NAMES = 8
Remark = Callable[[str], None]


class _Code(Struct):
    """The keys that a stored entrant has beside those of an Entrant."""

    copies: dict[str, str] = {}  # where the folder stores each file, by its original path
    function_files: dict[str, str] = {}  # where it stores each function's source, by its option
    lacks: list[str] = []  # what those sources would need in order to run alone
    unstored: dict[str, str] = {}  # the hashes of the other files that it needs, by their paths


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
    entrants: list[dict[str, Any]]
    boards: list[_Boards]
    compare: bool = False
    left_out: dict[str, str] = {}  # the reason, by instance; only reports read it


def store_study(folder: Path, study: Study, identities: Sequence[Identity], remark: Remark) -> None:
    boards = [
        _Boards(store_boards(folder, each.boards), each.source, each.family, list(each.max_throws))
        for each in study.board_sets
    ]
    codes = [_store_code(folder, identity) for identity in identities]
    entrants = [
        {key: getattr(identity.entrant, key) for key in STORED_KEYS} | asdict(code)
        for identity, code in zip(identities, codes)
    ]
    limits, seeds, offsets = dict(study.limits), list(study.seeds), list(study.offsets)
    public = [_with_paths(each, lambda text: without_home(text, HOME)) for each in entrants]
    stored = _Study(FORMAT, limits, seeds, offsets, public, boards, study.compare, study.left_out)
    content, earlier = json.dumps(msgspec.to_builtins(stored)).encode(), study_files(folder)
    if all(file.read_bytes() != content for file in earlier):
        file = folder / STUDIES / f"{int(earlier[-1].stem) + 1 if earlier else 1}.json"
        if study.file is not None:
            write_file(file.with_suffix(".toml"), study.file)
        write_file(file, content)

    copied = [path for code in codes for path in code.copies]
    copied += [f"{each['options'][key]}()" for each in entrants for key in each["function_files"]]
    lacking = [name for code in codes for name in (*code.lacks, *code.unstored)]
    if any(each["build"] and not each["copies"] for each in entrants):
        lacking.append("the sources of a build")
    if any(identity.entrant.has_users_code for identity in identities) and not is_temporary(folder):
        lack = f"; a rerun elsewhere would lack {_names(lacking)}" if lacking else ""
        remark(f"stored in {folder / CODE}: {_names(copied) or 'nothing'}{lack}")


def _names(paths: Iterable[str | Path]) -> str:
    return listed(dict.fromkeys(Path(path).name for path in paths), MOST_NAMES)


def _with_paths(entrant: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    def changed(value: Any) -> Any:
        if isinstance(value, dict):
            return {change(key): changed(each) for key, each in value.items()}
        return list(map(change, value)) if isinstance(value, list) else value and change(value)

    return entrant | {key: changed(entrant[key]) for key in PATH_KEYS}


def _store_code(folder: Path, identity: Identity) -> _Code:
    entrant, named, files = identity.entrant, identity.named, identity.files
    hashes = {str(path): hashed for path, hashed in files.items() if path in named.to_store}
    code = _Code(_places(hashes, entrant.cwd if entrant.files else None))
    for original, copy in code.copies.items():
        if not (folder / copy).exists():
            write_file(draft := folder / f"{copy}.part", identity.content(Path(original)))
            shutil.copymode(original, draft)
            draft.replace(folder / copy)
    for option, source in entrant.function_sources.items():
        code.lacks += source.lacks
        if source.text:
            code.function_files[option] = f"{CODE}/{digest(source.text)}/{option}.py"
            write_file(folder / code.function_files[option], source.text)
    # A program that a script wraps is usually the product of a build.
    wrapped = named.beside - {*with_neighbours(named.scripts), *identity.read_in_trial}
    needless = named.to_store | named.installed | named.built | wrapped
    code.unstored = {str(path): hashed for path, hashed in files.items() if path not in needless}
    return code


def _places(hashes: Mapping[str, str], cwd: str | None = None) -> dict[str, str]:
    """Where the folder stores each of these files. They stay in their places among each other."""
    if not (files := list(map(Path, hashes))):
        return {}
    root = Path(os.path.commonpath([*(file.parent for file in files), *filter(None, [cwd])]))
    while root / "__init__.py" in files and root != root.parent:
        root = root.parent
    for home in (each for each in homes() if root in each.parents):  # whose name must not show
        files = [
            home.with_name("user") / f.relative_to(home) if home in f.parents else f for f in files
        ]
    inside = [str(file.relative_to(root)) for file in files]
    place = digest(sorted(zip(inside, hashes.values())))
    return {file: f"{CODE}/{place}/{path}" for file, path in zip(hashes, inside)}


def stored_studies(folder: Path, remark: Remark) -> list[Study]:
    """Every study that was run into the folder. This runs the plug-ins that are stored there."""
    if not (files := study_files(folder)):
        raise InputError(
            f"{folder} keeps no study to run again (results of format 1 have none); "
            "give the study file or the board files"
        )
    remark(f"this runs the code that is stored in {folder}, so it must be a folder that you trust")
    studies = [_load_study(folder.resolve(), file) for file in files]
    if not any(study.entrants for study in studies):
        raise InputError("; ".join(text for study in studies for text in study.remarks))
    return studies


def _load_study(folder: Path, file: Path) -> Study:
    remarks: list[str] = []
    try:
        document = json.loads(file.read_bytes())
        if document["format"] not in range(1, FORMAT + 1):
            raise InputError(f"study format {document['format']!r} is unknown; upgrade satcurl")
        stored = msgspec.convert(document, _Study)
        if stored.format == 1:
            stored.entrants = list(map(_from_format_1, stored.entrants))
        if stored.format <= 2:
            read = sorted({name for entry in read_roster(folder).values() for name in entry.files})
            stored.entrants = [_from_format_2(each, stored, read) for each in stored.entrants]
        if stored.format >= 4:
            home = str(next(iter(homes()), ""))
            stored.entrants = [
                _with_paths(each, lambda text: text.replace(HOME, home)) for each in stored.entrants
            ]
        limits = {name: stored.limits[name] for name in ("time_limit", "memory_limit")}
        loaded = [_load_entrant(folder, each, limits, remarks.append) for each in stored.entrants]
    except SatcurlError as error:
        raise InputError("; ".join([f"{file}: {error}", *remarks[-1:]])) from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file}: the stored study is damaged ({error!r})") from None
    board_sets = [
        BoardSet(stored_boards(folder, each.boards), each.source, each.family, each.max_throws)
        for each in stored.boards
    ]
    toml, entrants = file.with_suffix(".toml"), list(filter(None, loaded))
    text = toml.read_bytes() if toml.is_file() else None
    seeds, offsets = stored.seeds, stored.horizon_offsets
    return Study(board_sets, entrants, seeds, offsets, limits, remarks, text, stored.compare)


def _load_entrant(
    folder: Path, stored: dict[str, Any], limits: Mapping[str, float], remark: Remark
) -> Entrant | None:
    """It runs from its original files while they equal the copies, as data may lie beside them."""
    entrant = msgspec.convert({key: stored[key] for key in STORED_KEYS}, Entrant)
    code = msgspec.convert(stored, _Code)
    if code.lacks:
        remark(
            f"left out {entrant}: a function's stored source cannot run alone, as it lacks "
            f"{listed(code.lacks)}. Run it from its notebook or script, or put it in a file"
        )
        return None
    copies = {Path(original): folder / copy for original, copy in code.copies.items()}
    if missing := [copy for copy in copies.values() if not copy.is_file()]:
        raise InputError(f"{missing[0]} is missing")
    intact = {Path(path) for path, hashed in code.unstored.items() if file_hash(path) == hashed}
    entrant.unlisted = list(code.unstored)
    in_place = all(file_hash(original) == file_hash(copy) for original, copy in copies.items())
    if not (in_place and entrant.start().is_dir()):
        entrant = entrant.moved(copies)
        intact = {path for path in intact if entrant.plugin_files and is_python(path)}
    if entrant.kind == "solver":  # the folders of its modules may have been on the caller's path
        originals = intact | copies.keys() if in_place else intact
        entrant.python_path += import_folders(f.parent for f in originals if is_python(f))
    lacking = [path for path in map(Path, code.unstored) if path not in intact | copies.keys()]
    try:
        if entrant.kind == "solver":
            files = {option: str(folder / file) for option, file in code.function_files.items()}
            entrant = _with_plugins_loaded(entrant, entrant.plugin_files | files, limits)
    except SatcurlError:
        if not lacking:
            raise
        remark(f"left out {entrant}: it needs {_names(lacking)}, which `files` did not list")
        return None
    if lacking:
        remark(f"{entrant} runs without the original {_names(lacking)}, which `files` did not list")
    return entrant


def _with_plugins_loaded(
    entrant: Entrant, plugins: dict[str, str], limits: Mapping[str, float]
) -> Entrant:
    names = {key: entrant.options[key] for key in (*plugins, "solver_command")}
    options = entrant.options | plugins | {"solver_command": shlex.join(entrant.words) or None}
    with entrant.in_its_folders():
        loaded = solver_entrant(options | import_limits(limits), names)
    given = ("name", "families", "files", "unlisted", "cwd")
    return replace(loaded, **{key: getattr(entrant, key) for key in given})


def _from_format_2(entrant: dict[str, Any], study: _Study, read: list[str]) -> dict[str, Any]:
    """That format stored every module, and had the paths of other inputs only in the roster."""
    named = [*entrant["plugin_files"].values(), *entrant["files"], *entrant["copies"]]
    home = Path(named[0] if named else "").parent
    paths = [
        absolute(Path(entrant["cwd"] or "", name.replace("{dir}", str(home))))
        for name in read
        if Path(name).name in entrant.get("not_kept", ())
    ]
    unstored = {str(path): file_hash(path) or "" for path in (*paths, *entrant["copies"])}
    if study.horizon_offsets and entrant["kind"] == "solver":  # neither ran, whatever it says
        entrant["options"] |= {"split": False, "idle": False}
    return entrant | {"unstored": unstored}


def _from_format_1(entrant: dict[str, Any]) -> dict[str, Any]:
    """That format stored a plug-in as a table of modules, and a function as a pickle."""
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
        "files": program.get("also_reads", []),
        "cwd": program.get("cwd"),
        "copies": _places(program.get("files", {}))
        | {module["path"]: module["text"] for module in modules if module["text"]},
    }
