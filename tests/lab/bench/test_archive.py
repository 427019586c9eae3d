"""What a results folder stores lets it run again, in place and after it has moved."""

import shutil
from collections import Counter
from pathlib import Path

import msgspec
import pytest

import satcurl
from satcurl.lab.results.folder import read_results
from support import DATA, records

pytestmark = pytest.mark.usefixtures("shared_launcher")


def test_a_folder_with_studies_of_format_3_opens_whole_and_resumes(cli):
    """It holds a bench of a plug-in, a command and the oracle, and then a comparison."""
    shutil.copytree(DATA / "results-v4", "r")
    before, old = Path("r/runs.jsonl").read_bytes(), read_results("r")
    for stored, record in zip(records(), old.records, strict=True):
        opened = msgspec.to_builtins(record) | {"uses": list(record.uses)}
        assert stored.pop("config").items() <= opened["config"].items()
        assert stored.items() <= opened.items()
    assert Counter(record.compared for record in old.records) == {False: 3, True: 8}
    assert not old.alarms

    assert cli("bench", "r", "-o", "r", "-j", 1).code == 0
    assert Path("r/runs.jsonl").read_bytes().startswith(before)
    assert {run["outcome"] for run in records()} == {"solved"}
    again = cli("bench", "r", "-o", "r", "-j", 1).err
    assert all(line.split()[1] == "0" for line in again.splitlines() if "runs to do" in line)


@pytest.mark.slow
def test_it_also_gives_a_report():
    satcurl.report(DATA / "results-v4", "out")
    page = Path("out/index.html").read_text()
    assert "mine.py" in page and "peer" in page
