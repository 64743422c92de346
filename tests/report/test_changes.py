"""report --against: what is new since an earlier run."""

import json
import re
import xml.etree.ElementTree as ElementTree

import pytest

from harness import TARGET
from programs import fault, record_scale

KINDS = ["newly_failing", "newly_skipped", "mended", "still_failing", "still_skipped"]


def made_up(verdict, case="a", **more):
    return {"archive": f"{case}.reprise", "name": case, "target": "hip", "host": "n1",
            "device": "one model", "verdict": verdict, "reason": "", "outputs": [],
            "seconds": {"setup": 0, "run": 0}, **more}


def output(name, verdict, **more):
    return {"name": name, "verdict": verdict, "sha256": "0" * 64, "varies": False, "bad": 0,
            "bad_nan": 0, "first_bad": None, "max_ulp": 0, **more}


def write(reprise, name, results, **more):
    reprise.write(name, {"version": 1, "shard": "0/1", "planned": len(results),
                         "results": results, **more})


def page_data(reprise):
    page = (reprise / "out.html").read_text()
    return json.loads(re.search(r'id="data".*?>(.*?)</script>', page, re.S)[1])


def compare(reprise, old, new, *options):
    """The kinds of the changes, once every report is seen to agree with the exit status."""
    write(reprise, "old.json", old)
    write(reprise, "new.json", new)
    run = reprise.run("report", "new.json", "--against", "old.json", "--junit", "out.xml",
                      "--html", "out.html", *options)
    kinds = [kind for kind in KINDS for _ in run.document["changes"][kind]]
    count = sum(kind.startswith("newly") for kind in kinds)
    assert (run.status, run.results) == (min(count, 1), new)
    root = ElementTree.parse(reprise / "out.xml").getroot()
    assert int(root.get("failures")) + int(root.get("errors")) == count
    page = page_data(reprise)
    standings = [page["values"][result[2]]["standing"] for result in page["results"]]
    assert (page["status"], sum(standing > 2 for standing in standings)) == (run.status, count)
    return kinds


@pytest.mark.parametrize("before, now, options, kind", [
    ("identical", "drift", [], None),
    (None, "identical", [], None),
    ("skipped", None, [], None),
    ("identical", "mismatch", [], "newly_failing"),
    ("identical", "invalid", [], "newly_failing"),
    ("skipped", "slower", [], "newly_failing"),
    ("mismatch", "crash", [], "newly_failing"),
    ("invalid", "mismatch", [], "newly_failing"),
    (None, "mismatch", [], "newly_failing"),
    ("identical", "drift", ["--exact"], "newly_failing"),
    ("mismatch", "skipped", ["--strict"], "newly_failing"),
    ("identical", "skipped", [], "newly_skipped"),
    ("close", "unchecked", [], "newly_skipped"),
    ("unchecked", "skipped", [], "newly_skipped"),
    ("mismatch", "skipped", [], "newly_skipped"),
    ("identical", "invalid", ["--skip-broken"], "newly_skipped"),
    (None, "skipped", [], "newly_skipped"),
    ("identical", None, [], "newly_skipped"),
    ("mismatch", None, [], "newly_skipped"),
    ("crash", "close", [], "mended"),
    ("skipped", "identical", [], "mended"),
    ("mismatch", "mismatch", [], "still_failing"),
    ("crash", "hang", [], "still_failing"),
    ("drift", "drift", ["--exact"], "still_failing"),
    ("skipped", "unchecked", [], "still_skipped"),
])
def test_verdicts(reprise, before, now, options, kind):
    old, new = [[made_up("identical", "b")] + ([made_up(verdict)] if verdict else [])
                for verdict in (before, now)]
    assert compare(reprise, old, new, *options) == ([kind] if kind else [])


def mismatch(z="identical", **y):
    return made_up("mismatch", outputs=[output("y", "mismatch", **y), output("z", z)])


@pytest.mark.parametrize("before, now, kind", [
    (mismatch(), mismatch("mismatch"), "newly_failing"),
    (mismatch(), mismatch("unchecked"), "newly_failing"),
    (mismatch(bad=3), mismatch(bad=4), "newly_failing"),
    (mismatch(bad=3), mismatch(bad=3, bad_nan=1), "newly_failing"),
    (mismatch(), mismatch(varies=True), "newly_failing"),
    (made_up("crash"), mismatch(), "newly_failing"),
    (made_up("crash", step=5), made_up("crash", step=2), "newly_failing"),
    (made_up("crash"), made_up("error", compile_error=True), "newly_failing"),
    (made_up("error", unfinished=True), made_up("error"), "newly_failing"),
    (made_up("crash"), made_up("error", unfinished=True), "newly_failing"),
    (made_up("close", stored=True), made_up("unchecked", stored=True), "newly_skipped"),
    (mismatch("mismatch", bad=4), mismatch("drift", bad=3), "still_failing"),
    (mismatch(bad=3, varies=True), mismatch(bad=9, varies=True), "still_failing"),
    (made_up("crash", step=2), made_up("crash", step=5), "still_failing"),
])
def test_ways_of_failing(reprise, before, now, kind):
    assert compare(reprise, [before], [now]) == [kind]


@pytest.mark.parametrize("before, now, kinds", [
    ({}, {"host": "n2", "device": "another model"}, ["still_failing"]),
    ({"target": "hip:3", "pool": "hip", "rank": 1}, {}, ["still_failing"]),
    ({}, {"archive": "./a.reprise"}, ["still_failing"]),
    ({"archive": None}, {"archive": None}, ["still_failing"]),
    ({"archive_id": "1"}, {"archive": "moved/a.reprise", "archive_id": "1"}, ["still_failing"]),
    ({"archive_id": "1"}, {"archive": "other/a.reprise", "archive_id": "2"}, KINDS[:2]),
    ({}, {"target": "cpu"}, KINDS[:2]),
    ({}, {"name": "another program"}, KINDS[:2]),
    ({"verdict": "invalid"}, {"verdict": "identical", "name": "its own"}, ["mended"]),
])
def test_pairing(reprise, before, now, kinds):
    failure = made_up("mismatch")
    assert compare(reprise, [{**failure, **before}], [{**failure, **now}]) == kinds


@pytest.mark.parametrize("now, kinds", [
    ("n1:A:mismatch n2:A:identical n3:B:identical", ["still_failing"]),
    ("n1:A:identical n2:A:mismatch n3:B:identical", ["newly_failing", "mended"]),
    ("n4:B:identical n5:A:identical n6:A:mismatch", ["still_failing"]),
    ("n4:B:mismatch n5:A:identical n6:A:identical", ["newly_failing", "mended"]),
    ("n4:B:identical n5:A:mismatch n6:A:mismatch", ["newly_failing", "still_failing"]),
    ("n1:A:mismatch n3:B:identical", ["newly_skipped", "still_failing"]),
])
def test_several_devices_ran_one_case(reprise, now, kinds):
    def results(text):
        rows = [word.split(":") for word in text.split()]
        return [made_up(verdict, host=host, device=model) for host, model, verdict in rows]

    old = results("n1:A:mismatch n2:A:identical n3:B:identical")
    assert compare(reprise, old, results(now)) == kinds


def test_a_missing_shard_or_file_is_never_known(reprise):
    write(reprise, "0.json", [made_up("identical")], shard="0/2")
    for operand, status in ("0.json", 1), ("absent.json", 2):
        assert reprise.plain("report", operand, "--json", "old.json").status == status
        run = reprise.run("report", operand, "--against", "old.json")
        assert (run.status, len(run.document["changes"]["newly_failing"])) == (1, 1)


@pytest.mark.parametrize("line, words", [
    ("--against absent.json", "absent.json: No such file"),
    ("--against shard.json", "shard.json is one shard"),
    ("--against short.json", "short.json has fewer results than it planned"),
    ("--against old.json --against shard.json", "it takes one file"),
    ("./old.json --against old.json", "old.json is among the new results too"),
])
def test_earlier_results_that_could_hide_a_loss_are_refused(reprise, line, words):
    for name, more in [("new", {}), ("old", {}), ("shard", {"shard": "0/2"}),
                       ("short", {"planned": 2})]:
        write(reprise, f"{name}.json", [made_up("identical")], **more)
    run = reprise.run("report", "new.json", *line.split())
    assert (run.status, run.document) == (2, {}) and words in run.err


def test_the_text_lists_what_changed_and_counts_the_rest(reprise):
    old = [made_up(*row) for row in [("close", "a"), ("close", "b"), ("hang", "c"), ("hang", "d")]]
    new = [made_up("crash", "a", reason="why"), made_up("close", "c"), made_up("hang", "d")]
    compare(reprise, old, new)
    assert reprise.plain("report", "new.json", "--against", "old.json").out.splitlines() == [
        "newly failing:",
        "  crash      hip  a.reprise  (was close)  why",
        "newly skipped:",
        "  absent     hip  b.reprise  (was close)  this run has no result for it",
        "mended:",
        "  close      hip  c.reprise  (was hang)",
        "2 WORSE than old.json: 1 newly failing, 1 newly skipped, 1 mended, 1 still failing, "
        "0 still skipped",
    ]
    known = ElementTree.parse(reprise / "out.xml").find(".//*[@name='d.reprise']/skipped")
    assert known.get("message") == "still failing (was hang): hang"


def test_a_real_failure_is_new_once(reprise):
    record_scale(reprise)
    replay = ["replay", "scale.reprise", "--target", TARGET, "--json"]
    reprise.plain(*replay, "0.json")
    seen = []
    for night, macro in enumerate(["ONE_WRONG", "ONE_WRONG", "NOTHING"]):
        reprise.plain(*replay, "run.json", env=fault(macro))
        run = reprise.run("report", "run.json", "--against", f"{night}.json")
        reprise.write(f"{night + 1}.json", run.out)
        seen += [(run.status, kind, entry["before"], run.results[entry["result"]]["verdict"])
                 for kind in KINDS for entry in run.document["changes"][kind]]
    assert seen == [(1, "newly_failing", "identical", "mismatch"),
                    (0, "still_failing", "mismatch", "mismatch"),
                    (0, "mended", "mismatch", "identical")]
