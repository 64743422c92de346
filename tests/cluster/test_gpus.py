"""Sharing work out among GPUs, on a test double of their driver. No hardware runs here."""

import pytest

from running import OnTerminal, Running, wait_until


def verdicts(run):
    return [result["verdict"] for result in run.results]


def test_the_default_target_uses_every_gpu_of_the_first_ones_model(reprise, corpus, gpus):
    paths = corpus(*["copy"] * 16)
    gate = reprise.write("gate", "")
    gpus.plug_in(3, odd=1, gate=gate)
    with Running(reprise, "replay", "corpus") as command:
        # Each GPU has two cases under way.
        wait_until(lambda: set(gpus.logged("overlap")) == {0, 2})
        gate.unlink()
        run = command.finish()
    assert (run.status, verdicts(run)) == (0, ["close"] * 16)
    assert [result["archive"] for result in run.results] == paths
    assert {(result["target"], result["pool"]) for result in run.results} == {
        ("cuda:0", "cuda"),
        ("cuda:2", "cuda"),
    }
    addresses = [device["address"] for device in run.document["devices"]]
    assert addresses == ["0000:00:00.0", "0000:02:00.0"]


def test_a_gpu_that_is_named_is_the_only_one(reprise, corpus, gpus):
    corpus(*["copy"] * 3)
    gpus.plug_in(3)
    assert reprise.run("replay", "corpus", "--target", "cuda:1").status == 0
    assert set(gpus.logged("start")) == {1}


@pytest.mark.parametrize(
    "options, scene",
    [
        (["--max-slowdown", 2, "--jobs", 4], {}),
        (["--jobs", 1], {}),
        (["--memory", "10K"], {}),
        ([], {"memory": 20000}),
        ([], {"exclusive": 1}),
        ([], {"cramped": 1}),
    ],
)
def test_cases_take_turns_where_they_must(reprise, corpus, gpus, options, scene):
    paths = corpus(*["copy"] * (2 if "--max-slowdown" in options else 6))
    gpus.plug_in(1, **scene)
    run = reprise.run("replay", "corpus", *options)
    # These archives have no times of this device to compare with.
    status, verdict = (125, "unchecked") if "--max-slowdown" in options else (0, "close")
    assert (run.status, verdicts(run)) == (status, [verdict] * len(paths))
    assert gpus.logged("copy") and not gpus.logged("overlap")


def test_a_gpu_that_does_not_start_fails_one_case_and_takes_no_more(reprise, corpus, gpus):
    corpus(*["copy"] * 16)
    gate = reprise.write("gate", "")
    gpus.plug_in(2, broken=1, gate=gate)
    with OnTerminal(reprise, "replay", "corpus", env={"TERM": "xterm"}) as command:
        command.wait_for("1 failed")  # while the sound GPU still has cases left to take
        gate.unlink()
        run = command.finish()
    assert [r["target"] for r in run.results if r["verdict"] != "close"] == ["cuda:1"]
    assert run.status == 1 and gpus.logged("start").count(1) == 2


@pytest.mark.parametrize("scene, starts", [({"broken": 0}, 1), ({"lost": 0}, 4)])
def test_a_gpu_that_is_gone_costs_no_start_for_each_case(reprise, corpus, gpus, scene, starts):
    corpus(*["copy"] * 10)
    gpus.plug_in(1, **scene)
    run = reprise.run("replay", "corpus", "--jobs", 1)
    assert run.status == 1 and verdicts(run)[1:] == ["error"] * 9
    assert len(gpus.logged("start")) == starts


def test_every_device_names_the_one_that_disagrees(reprise, corpus, gpus):
    corpus("copy", "copy")
    gpus.plug_in(5, flaky=2, odd=4)
    run = reprise.run("replay", "corpus", "--every-device", "--target", "ref,cuda")
    targets = ["ref"] + [f"cuda:{gpu}" for gpu in range(5)]
    assert [result["target"] for result in run.results] == targets * 2
    assert [(r["target"], r["disagrees"]) for r in run.results if "disagrees" in r] == [
        ("cuda:2", {"with": 3, "of": 4})
    ] * 2
    assert "3 devices  corpus/00.reprise" in run.err
    assert f"cuda:2 on {run.results[0]['host']} disagrees with the rest on 2 cases" in run.err


def test_every_device_means_a_broken_one_too_and_resumes_it(reprise, corpus, gpus):
    corpus("copy", "copy")
    gpus.plug_in(3, broken=1)
    arguments = ["replay", "corpus", "--every-device", "--jobs", 1]
    assert reprise.plain(*arguments, "--json", "r.json").status == 1
    gpus.plug_in(3, broken=-1)
    run = reprise.run(*arguments, "--resume", "r.json")
    assert (run.status, verdicts(run)) == (0, ["close"] * 6)
    assert [result.get("resumed") for result in run.results] == [True, None, True] * 2


def test_a_machine_with_fewer_gpus_than_the_others_stands_out(reprise, corpus, gpus):
    corpus("copy")
    for host, count in (("a", 3), ("b", 2)):
        gpus.plug_in(count)
        document = reprise.run("replay", "corpus", "--every-device").document
        for result in document["results"]:
            result["host"] = host
        reprise.write(f"{host}.json", document)
    assert "b ran on 2 GPUs, and others on 3" in reprise.run("report", "a.json", "b.json").err


def test_the_largest_target_decides_what_is_too_large(reprise, gpus, originals):
    gpus.plug_in(1, memory=4000)
    check = ["check", originals / "copy.yaml", "--target"]
    alone = reprise.run(*check, "cuda")
    assert (alone.status, verdicts(alone)) == (125, ["skipped"]) and "largest target" in alone.err
    assert verdicts(reprise.run(*check, "cpu,cuda"))[1:] == ["close", "skipped"]


def test_each_run_and_each_case_has_an_empty_heap(reprise, corpus, gpus):
    corpus("copy", "copy")
    gpus.plug_in(1, leaky=1)
    run = reprise.run("replay", "corpus", "--repeat", 3, "--jobs", 1)
    assert (run.status, verdicts(run)) == (0, ["close"] * 2)
