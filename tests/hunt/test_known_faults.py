"""The finds that come with reprise."""

import re

import pytest

from harness import ROOT, TARGET

FOLDER = ROOT / "known-faults"
NAMES = sorted(path.stem for path in FOLDER.glob("*.reprise"))

pytestmark = [pytest.mark.once, pytest.mark.skipif(TARGET != "cpu", reason="it needs no GPU")]


def test_ref_finds_each_sound_and_gives_its_answer(reprise):
    run = reprise.run("replay", FOLDER, "--target", "ref", "--exact", "--strict")
    assert (run.status, run.column("verdict")) == (0, ["identical"] * len(NAMES))


def test_the_manual_gives_the_releases_of_each():
    page = (ROOT / "docs/known-faults.md").read_text()
    rows = re.findall(r"^\| (cuda|hip) \| .*\d\.\d.* \| (.*) \|$", page, re.M)
    listed = [f"{target}-wrong-{kind}" for target, kinds in rows
              for kind in re.findall(r"`(.*?)`", kinds)]
    assert NAMES and sorted(listed) == NAMES
