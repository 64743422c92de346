"""A `record` whose application lacks the -- before it."""

import os
import shutil

import pytest

from programs import write_scale

HINT = "an application to capture goes after --"


@pytest.fixture
def applications(reprise):
    """The environment in which `python` is installed. Each script leaves a file if it runs."""
    reprise.write("x.py", "print(1)\n")
    for name in ["bin/python", "app.sh"]:
        reprise.write(name, "#!/bin/sh\n: > ran\n").chmod(0o755)
    shutil.copy(shutil.which("true"), reprise / "app")
    return {"PATH": f"{reprise / 'bin'}:{os.environ['PATH']}"}


@pytest.mark.parametrize("line", [
    "-o a.reprise python x.py",
    "-o folder python x.py",
    "-o a.reprise ./app",
    "-o a.reprise ./app.sh",
    "./app -o a.reprise",
    "-o a.reprise --json r.json ./app",
    "-o a.reprise python x.py --flag",
    "-o a.reprise python x.py --help",
    "-o a.reprise python x.py --json r.json --output out",
    "-o a.reprise python -m model",
    "-o a.reprise not-installed x.py",
    "-o a.reprise not-installed x.py --flag",
])
def test_it_hints_and_writes_nothing(reprise, applications, line):
    before = set(reprise.folder.rglob("*"))
    run = reprise.plain("record", *line.split(), env=applications)
    assert (run.status, run.out) == (2, "")
    assert HINT in run.err and len(run.err.splitlines()) == 1
    assert set(reprise.folder.rglob("*")) == before


@pytest.mark.parametrize("line, words", [
    ("record -o a.reprise scale.yaml --flag", "unknown option --flag"),
    ("record -o a.reprise missing.yaml --flag", "unknown option --flag"),
    ("record -o a.reprise broken.yaml", "broken.yaml:"),
    ("check ./app", "./app"),
])
def test_other_mistakes_get_no_hint(reprise, applications, line, words):
    write_scale(reprise)
    reprise.write("broken.yaml", "nonsense").chmod(0o755)
    run = reprise.plain(*line.split(), env=applications)
    assert run.status == 2 and words in run.err and HINT not in run.err


def test_an_executable_program_file_is_still_recorded(reprise):
    write_scale(reprise)
    program = reprise / "scale.yaml"
    program.write_text("#!/usr/bin/env -S reprise check\n" + program.read_text())
    program.chmod(0o755)
    assert reprise.on_target("record", "scale.yaml", "-o", "a.reprise").status == 0
    assert (reprise / "a.reprise").exists()
