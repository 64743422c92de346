"""The manual's examples, run as a reader would type them.

A code block whose first line is a comment with a file's name is that file. A `console` block is
run: lines that start with `$ ` are commands, the rest is what they print, and a line of `…` stands
for any lines. A command must exit with 0 unless `echo $?` follows it. A block that cannot run here
has `<!-- not run: REASON -->` on the line before it.
"""

import re
import subprocess

import pytest

from harness import REPRISE, ROOT

# Every command on these pages is run, or says why not. The others' examples use their files.
TUTORIALS = ["README.md", "docs/upgrade.md"]
PAGES = [*TUTORIALS, "docs/verdicts.md", "docs/goldens.md", "docs/bisect.md", "docs/reports.md"]
BLOCK = re.compile(r"^(<!-- not run: .+? -->\n)?```(\w*)\n((?s:.*?))^```$", re.M)
FILE_NAME = re.compile(r"(?:#|//) (\w+\.\w+)\n")
# A command says this every 30 s, which a busy machine can reach.
PROGRESS = re.compile(r"^reprise: \d+ of \d+ done.*\n", re.M)
END = "\x1e"


def blocks(page):
    """The language and the text of each block that is not excused."""
    found = BLOCK.findall((ROOT / page).read_text())
    return [(language, text) for excuse, language, text in found if not excuse]


def session(page):
    """Each command, with the lines that the page says it prints."""
    steps = []
    for language, text in blocks(page):
        for line in text.splitlines() if language == "console" else []:
            if line.startswith("$ "):
                steps.append((line[2:], []))
            else:
                steps[-1][1].append(line)
    return steps


def matches(shown, printed):
    pattern = "".join(r"(?:.*\n)+" if line.strip() == "…" else re.escape(line) + r"\n"
                      for line in shown)
    return re.fullmatch(pattern, printed) is not None


def run_in_one_shell(commands, workspace):
    """What each command printed, and its exit status, which the next command still finds in $?."""
    script = "".join(f"{command}\ns=$?; printf '{END}%d{END}' $s; (exit $s)\n"
                     for command in commands)
    env = {name: value for name, value in workspace.env.items()
           if not name.startswith(("REPRISE_", "CLICOLOR", "FORCE_COLOR"))}
    env["PATH"] = f"{REPRISE.parent}:{env['PATH']}"
    done = subprocess.run(["bash", "-c", script], cwd=workspace.folder, env=env, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600)
    parts = PROGRESS.sub("", done.stdout).split(END)
    return list(zip(parts[0::2], map(int, parts[1::2])))


@pytest.mark.once
@pytest.mark.parametrize("page", PAGES)
def test_the_commands_print_what_the_page_shows(page, reprise):
    for source in [page] if page in TUTORIALS else TUTORIALS:
        for _, text in blocks(source):
            if name := FILE_NAME.match(text):
                reprise.write(name[1], text)
    steps = session(page)
    assert steps
    commands = [command for command, _ in steps]
    runs = run_in_one_shell(commands, reprise)
    for (command, shown), (printed, status), following in zip(
            steps, runs, [*commands[1:], None], strict=True):
        assert matches(shown, printed), f"{page} is stale:\n$ {command}\n{printed}"
        assert status == 0 or following == "echo $?", f"{command} exits with {status}"


@pytest.mark.parametrize("page", TUTORIALS)
def test_each_block_of_a_tutorial_is_a_file_or_is_run(page):
    assert [text for language, text in blocks(page)
            if language != "console" and not FILE_NAME.match(text)] == []


def test_no_other_page_has_a_session_that_is_not_run():
    pages = [str(path.relative_to(ROOT)) for path in ROOT.glob("docs/*.md")]
    assert [page for page in pages if session(page) and page not in PAGES] == []


@pytest.mark.parametrize("printed, expected", [
    ("a\nb\nc\nz\n", True), ("a\nz\n", False), ("a\nb\ny\n", False), ("a\nb\nz\nmore\n", False)])
def test_only_an_ellipsis_stands_for_other_lines(printed, expected):
    assert matches(["a", "  …", "z"], printed) == expected
