"""No case is left out in silence."""

import shutil

import pytest

from programs import record_scale, write_scale


@pytest.fixture
def folders(reprise):
    """old/ has a and b, and new/ has a and c; every one holds the program `scale`."""
    archive = record_scale(reprise).read_bytes()
    for name in ["old/a", "old/b", "new/a", "new/c"]:
        reprise.write(f"{name}.reprise", archive)
    reprise.write("stacks.yaml", [{"name": "one"}, {"name": "two"}])
    reprise.write("list.tokens", "math_sqrt_f32_random_100\n")


@pytest.mark.parametrize("option", ["--filter", "--exclude"])
def test_each_glob_must_match_in_every_command(reprise, folders, option):
    for line in [
        "record scale.yaml list.tokens -o out", "check scale.yaml", "check scale.yaml --against .",
        "replay old", "replay old --shard 0/2", "replay old --target cpu --launcher env",
        "accept old", "verify old", "diff old new", "diff old/a.reprise new",
        "diff old/a.reprise new/a.reprise", "bisect old", "bisect scale.yaml --against .",
        "bisect --series old new", "bisect --series old/a.reprise new/a.reprise",
        "bisect old --stacks stacks.yaml",
    ]:
        run = reprise.run(*line.split(), "--filter", "scale", option, "sacle*")
        assert (run.status, run.err) == (2, f"reprise: no case matches {option} 'sacle*'\n"), line


def test_every_glob_at_fault_is_named(reprise, folders):
    run = reprise.run("verify", "old", "--filter", "a", "--filter", "x", "--exclude", "y")
    assert run.status == 2 and "no case matches --filter 'x' or --exclude 'y'" in run.err


def test_a_glob_may_repeat_anothers_choice(reprise, folders):
    run = reprise.run("verify", "old", "--filter", "a", "--filter", "a*", "--exclude", "b")
    assert (run.status, run.column("archive")) == (0, ["old/a.reprise"])


def test_a_glob_may_match_only_in_another_shard(reprise, folders):
    runs = [reprise.run("verify", "old", "--filter", "a", "--filter", "b", "--shard", shard)
            for shard in ("0/2", "1/2")]
    assert [(run.status, len(run.results)) for run in runs] == [(0, 1), (0, 1)]


def test_a_glob_may_match_only_one_folder(reprise, folders):
    for options in (["--exclude", "b", "--exclude", "c"], ["--filter", "old/a*"]):
        run = reprise.run("diff", "old", "new", *options)
        assert (run.status, run.column("archive")) == (0, ["new/a.reprise"])
    assert reprise.run("bisect", "--series", "old", "new", "--exclude", "c").status == 0


def test_a_filter_keeps_the_named_baseline_of_a_series(reprise, folders):
    run = reprise.run("bisect", "--series", "old/b.reprise", "new", "--filter", "c")
    assert (run.column("baseline"), run.column("archive")) == (["old/b.reprise"], ["new/c.reprise"])


def test_a_program_that_cannot_be_read_is_blamed_before_the_glob(reprise):
    reprise.write("bad.yaml", "nonsense")
    run = reprise.run("check", "bad.yaml", "--filter", "its-case", "--skip-broken")
    assert (run.status, run.column("verdict")) == (125, ["invalid"])


def test_each_rule_must_match(reprise, folders):
    for line in ["record scale.yaml -o out.reprise", "accept old", "diff old/a.reprise new",
                 "bisect --series old new"]:
        run = reprise.run(*line.split(), "--rule", "y={ulp: 9}", "--rule", "z={ulp: 9}")
        assert run.status == 2 and "no output matches 'z'" in run.err, line


def test_a_folder_gives_archives_in_any_case(reprise, folders):
    (reprise / "old/b.reprise").rename(reprise / "old/B.REPRISE")
    run = reprise.run("verify", "old")
    assert (run.status, run.column("archive")) == (0, ["old/B.REPRISE", "old/a.reprise"])
    assert "it has no calls" in reprise.run("check", "old/B.REPRISE").err


def test_diff_pairs_archives_in_any_case(reprise, folders):
    (reprise / "new/c.reprise").rename(reprise / "new/b.Reprise")
    run = reprise.run("diff", "old", "new")
    assert (run.status, run.column("archive")) == (0, ["new/a.reprise", "new/b.Reprise"])
    assert reprise.run("diff", "old/b.reprise", "new").column("archive") == ["new/b.Reprise"]
    shutil.copy(reprise / "new/b.Reprise", reprise / "new/b.REPRISE")
    assert sorted(reprise.run("diff", "old", "new").column("verdict")) == [
        "identical", "identical", "unchecked"]


def test_a_case_finds_its_archive_in_any_case(reprise):
    (reprise / "a[1]*").mkdir()
    archive = record_scale(reprise).rename(reprise / "a[1]*/scale.REPRISE")
    assert reprise.on_target("check", "scale.yaml", "--against", "a[1]*").outcome() == (
        0, "identical")
    reprise.record("scale.yaml", "a[1]*")
    assert list(archive.parent.iterdir()) == [archive]


def test_several_cases_get_no_folder_named_as_an_archive(reprise, folders):
    write_scale(reprise, "other.yaml", name="other")
    for line in ["record scale.yaml other.yaml", "bisect old"]:
        run = reprise.run(*line.split(), "-o", "OUT.REPRISE")
        assert run.status == 2 and "-o needs a folder" in run.err
