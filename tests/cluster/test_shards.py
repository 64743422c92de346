"""--shard, and `report`, in which nothing passes by being absent."""

import json
import shutil

import pytest

from programs import fault


def shard(reprise, index, count, *options, name=None, env=None):
    name = name or f"{index}.json"
    reprise.plain(
        "replay", "corpus", "--shard", f"{index}/{count}", "--json", name, *options, env=env
    )
    return name


def problems(run):
    return [result["reason"] for result in run.results if "case" not in result]


def test_shards_merge_in_any_order_into_the_whole_run(reprise, corpus):
    paths = corpus("scale", "copy", "scale", "copy", "copy")
    files = [shard(reprise, i, 3) for i in (2, 0, 1)]
    assert sorted(json.loads((reprise / name).read_text())["planned"] for name in files) == [
        1,
        2,
        2,
    ]
    run = reprise.run("report", *files)
    assert (run.status, run.document["shard"], run.document["planned"]) == (0, "0/1", 5)
    assert [result["archive"] for result in run.results] == paths
    assert run.err == reprise.run("replay", "corpus").err


def test_more_shards_than_cases(reprise, corpus):
    corpus("copy")
    assert reprise.run("replay", "corpus", "--shard", "1/2").status == 0
    assert reprise.run("report", shard(reprise, 0, 2), shard(reprise, 1, 2)).status == 0
    assert reprise.run("report", "0.json").status == 1


def test_a_missing_shard_fails_and_so_does_the_merged_file(reprise, corpus):
    paths = corpus(*["copy"] * 5)
    run = reprise.run("report", shard(reprise, 1, 5))
    assert run.status == 1 and problems(run) == [
        "shard 0/5 is missing from the run of 1.json",
        "shards 2/5 to 4/5 are missing from the run of 1.json",
    ]
    reprise.write("merged.json", run.document)
    assert reprise.run("report", "merged.json").status == 1
    again = reprise.run("replay", "corpus", "--only-failed", "merged.json")
    assert [result["archive"] for result in again.results] == paths[:1] + paths[2:]


def test_a_shard_given_twice_stands_in_for_no_other(reprise, corpus):
    corpus("copy", "copy")
    first, second = shard(reprise, 0, 2), shard(reprise, 1, 2)
    assert reprise.run("report", first, first).status == 1
    run = reprise.run("report", first, second, shard(reprise, 1, 2, name="again.json"))
    assert (run.status, problems(run)) == (
        2,
        ["again.json: a duplicate of shard 1/2, which 1.json has"],
    )


@pytest.mark.parametrize("change", ["corpus", "targets", "repeat", "stack"])
def test_a_shard_of_another_run_completes_nothing(reprise, corpus, change):
    corpus("copy", "copy")
    first = shard(reprise, 0, 2)
    if change == "corpus":
        corpus("scale", "copy")
    options = {"targets": ["--target", "ref"], "repeat": ["--repeat", 2]}.get(change, [])
    second = shard(reprise, 1, 2, *options, env=fault("UNUSED") if change == "stack" else None)
    run = reprise.run("report", first, second)
    expected = "no one stack ran every case" if change == "stack" else f'they differ in "{change}"'
    assert run.status == 1 and expected in problems(run)[0]


def test_a_corpus_is_the_same_wherever_it_lies(reprise, corpus):
    corpus("copy", "scale")
    shutil.copytree(reprise / "corpus", reprise / "else where")
    reprise.plain("replay", reprise / "else where", "--shard", "1/2", "--json", "1.json")
    assert reprise.run("report", shard(reprise, 0, 2), "1.json").status == 0


def test_accept_shards_by_what_it_does_not_change(reprise, corpus):
    paths = corpus("copy", "copy", "copy")
    for i in range(2):
        reprise.plain("accept", "corpus", "--shard", f"{i}/2", "--json", f"{i}.json")
    assert reprise.run("report", "0.json", "1.json").status == 0
    assert [len(reprise.goldens(path)) for path in paths] == [3] * 3


def test_the_runs_own_policy_holds_in_the_report(reprise, corpus):
    corpus("scale")
    env = fault("LAST_BIT")
    assert reprise.run("report", shard(reprise, 0, 1, env=env)).status == 0
    assert reprise.run("report", "0.json", "--exact").status == 1
    assert reprise.run("report", shard(reprise, 0, 1, "--exact", env=env)).status == 1


def test_whole_runs_from_several_machines_are_held_to_each_other(reprise, corpus):
    corpus("scale", "copy")
    for host in "abc":
        document = reprise.run(
            "replay", "corpus", env=fault("LAST_BIT" * (host == "b") or "X")
        ).document
        for result in document["results"]:
            result["host"] = host
        reprise.write(f"{host}.json", document)
    run = reprise.run("report", "a.json", "b.json", "c.json")
    assert [result["host"] for result in run.results] == list("abcabc")
    assert "cpu on b disagrees with the rest on 1 case\n" in run.err


def test_damaged_files(reprise, corpus):
    corpus("copy", "copy")
    text = (reprise / shard(reprise, 0, 1)).read_text()
    document = json.loads(text)
    for content, status, reason in [
        ("\ufeff" + text.replace("\n", "\r\n"), 0, "passed"),
        (text[:200], 2, "bad.json:"),
        ("[]", 2, 'it has no "results"'),
        ({**document, "version": 2}, 2, '"version" is not the integer 1'),
        ({**document, "shard": "3/2"}, 2, '"shard" is not I/N'),
        ({**document, "results": [7, 8]}, 2, "result 0 lacks a name or a verdict"),
        ({**document, "results": document["results"][:1]}, 1, "has only 1 of its 2 results"),
        ({**document, "results": [], "planned": 0}, 1, "there are none"),
        ({**document, "shard": "0/999999999"}, 1, "shards 1/999999999 to"),
    ]:
        run = reprise.run("report", reprise.write("bad.json", content).name)
        assert run.status == status and reason in run.err
    assert reprise.run("report", "0.json", "absent.json").status == 2
