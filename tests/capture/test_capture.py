"""record -- COMMAND, and the replay of what it writes."""

import signal
import subprocess
import sys

import pytest

from harness import PATIENCE, REPRISE, ROOT, TARGET
from rocm import SONAME

FAMILY = "hip" if TARGET == "cpu" else TARGET
on_the_double = pytest.mark.skipif(TARGET != "cpu", reason="it tells the test double what to do")
WRONG = {"DOUBLE_WRONG": "1"}


def replay(reprise, archive="a.reprise", **keywords):
    return reprise.run("replay", archive, **keywords)


def steps(reprise, archive="a.reprise"):
    return [step["kind"] for step in reprise.run("inspect", archive).document["steps"]]


def passes_but_failed(run):
    """The replay of a capture that failed."""
    verdicts = {output["verdict"] for result in run.results for output in result["outputs"]}
    return (run.status, verdicts) == (125, {"identical"}) and "the capture failed" in run.err


def warnings(run):
    return "\n".join(run.on(FAMILY).get("warnings", []))


@pytest.mark.parametrize("scene, launches, outputs", [
    ("chain", 4, 1), ("pointers", 2, 3), ("copies", 1, 1), ("streams", 12, 12), ("mapped", 2, 2),
    ("managed", 2, 2), ("graph", 6, 3), ("pages", 1, 2), ("rejected chain", 4, 1),
    ("many", 300, 1), ("weights", 3, 1)])
def test_a_scene_replays_without_the_application(reprise, capture, application, scene, launches,
                                                 outputs):
    run = capture(scene)
    result = run.on(FAMILY)
    assert run.outcome(FAMILY) == (0, "identical"), run.err
    assert not warnings(run)
    assert (result["application"]["status"], result["application"]["launches"]) == (0, launches)
    assert [output["name"] for output in result["outputs"]] == [f"read.{i}" for i in range(outputs)]
    if scene != "copies":  # which prints what nobody wrote
        alone = subprocess.check_output([application, *scene.split()], env=reprise.env, text=True)
        assert run.err.startswith(alone)

    again = replay(reprise)
    assert again.outcome(FAMILY) == (0, "identical") and not warnings(again)
    assert [path.name for path in reprise.folder.iterdir()] == ["a.reprise"]


@on_the_double
@pytest.mark.parametrize("scene", ["chain", "streams", "mapped", "managed", "graph", "pages"])
def test_a_wrong_kernel_is_never_hidden_by_recorded_data(reprise, capture, scene):
    capture(scene)
    run = replay(reprise, env=WRONG)
    assert run.outcome(FAMILY) == (1, "mismatch")
    assert {output["verdict"] for output in run.on(FAMILY)["outputs"]} == {"mismatch"}


@pytest.mark.skipif(TARGET != "cuda", reason="clusters are CUDA's")
def test_launch_attributes_are_kept(capture):
    assert capture("attributes").outcome(FAMILY) == (0, "identical")


def test_the_heap_has_its_limit_and_starts_empty(reprise, capture):
    run = capture("heap")
    assert run.outcome(FAMILY) == (0, "identical") and run.err.startswith("1 63")
    capture("chain", output="b.reprise")
    capture("weights heap", output="c.reprise")
    run = reprise.run("replay", ".", "--jobs", 1, "--repeat", 3)
    assert run.column("verdict") == ["identical"] * 3


@pytest.mark.parametrize("scene", ["reset", "context"] if TARGET == "cuda" else ["reset"])
def test_memory_ends_with_its_context(reprise, capture, scene):
    assert capture(f"{scene} chain").outcome(FAMILY) == (0, "identical")
    assert steps(reprise)[:5] == ["allocate", "upload", "launch", "free", "allocate"]
    run = capture(f"{scene} silent", "--launches=0:", output="window.reprise")
    assert run.outcome(FAMILY) == (0, "identical") and len(run.on(FAMILY)["outputs"]) == 2


@pytest.mark.skipif(TARGET != "cuda", reason="these are CUDA's")
@pytest.mark.parametrize("scene, reason", [
    ("green", "cuGreenCtxCreate: a green context"),
    ("device_graph", "a graph that the device can launch")])
def test_what_cuda_does_out_of_sight_is_refused(capture, scene, reason):
    run = capture(f"chain {scene}")
    assert run.outcome(FAMILY) == (1, "error") and reason in run.on(FAMILY)["reason"], run.err


@pytest.mark.once
@pytest.mark.skipif(TARGET == "cuda", reason="it loads a HIP code object")
@pytest.mark.parametrize("version", [0, 1, 2, 3])
def test_a_loaded_module_is_kept_for_this_architecture_alone(reprise, capture, code_object,
                                                             version):
    data = code_object.read_bytes()
    if version and TARGET == "cpu":
        import zlib

        import zstandard

        packed = zlib.compress(data) if version == 1 else zstandard.compress(data)
        width = 8 if version == 3 else 4
        sizes = [len(data)] if version == 1 else [16 + 2 * width + len(packed), len(data)]
        data = b"CCOB" + bytes([version, 0, version > 1, 0])
        data += b"".join(size.to_bytes(width, "little") for size in sizes) + bytes(8) + packed
    run = capture("module", env={"CODE_OBJECT": str(reprise.write("code", data))})
    assert run.outcome(FAMILY) == (0, "identical"), run.err
    stream = subprocess.check_output(["zstd", "-dc", reprise / "a.reprise"])
    assert b"gfx1030" not in stream


@on_the_double
@pytest.mark.parametrize("why", [
    {"DOUBLE_ADDRESSES": "none"}, {"DOUBLE_ADDRESSES": "taken"}, {"DOUBLE_VERSION": "50200000"}])
def test_pointers_are_relocated_where_the_addresses_cannot_be_had(reprise, capture, why):
    capture("pointers pages mapped")
    run = replay(reprise, env=why)
    assert run.outcome(FAMILY) == (0, "identical") and "relocated" in warnings(run)


@on_the_double
def test_a_new_worker_is_tried_where_the_addresses_are_taken(reprise, capture):
    capture("chain")
    run = replay(reprise, env={"DOUBLE_ADDRESSES": "taken:tries"})
    assert run.outcome(FAMILY) == (0, "identical") and not warnings(run)
    assert len((reprise / "tries").read_text()) >= 3


@on_the_double
def test_record_fails_where_its_replay_differs_from_the_application(reprise, application):
    run = reprise.run("record", "-o", "a.reprise", "--", "env", "DOUBLE_WRONG=1", application,
                      "chain")
    assert run.outcome(FAMILY) == (1, "mismatch")
    assert "what the application read back at step 6" in run.on(FAMILY)["reason"]
    assert reprise.goldens("a.reprise") == []
    assert replay(reprise).outcome(FAMILY) == (1, "mismatch")


def test_what_varies_is_named_and_may_be_given_a_rule(reprise, capture):
    run = capture("chain varying", "--repeat", 5)
    assert run.outcome(FAMILY) == (0, "close")
    assert "(kernel stamp) is the first to vary" in warnings(run)
    outputs = replay(reprise).on(FAMILY)["outputs"]
    assert [output["verdict"] for output in outputs] == ["identical", "close"]

    rule = "read.1={type: f32, rtol: 0.01}"
    assert reprise.run("accept", "a.reprise", "--rule", rule).status == 0
    assert replay(reprise).outcome(FAMILY) == (0, "close")
    assert capture("chain varying", "--rule", rule, output="b.reprise").outcome(FAMILY) == (
        0, "close")
    assert replay(reprise, "b.reprise").outcome(FAMILY) == (0, "close")


def test_a_rule_that_does_not_fit_loses_nothing(reprise, capture):
    run = capture("chain", "--rule", "y={type: f32}")
    assert run.status == 2 and "no output matches" in run.err
    assert replay(reprise).outcome(FAMILY) == (0, "identical")


def test_a_capture_with_no_read_back_passes_nothing(reprise, capture):
    run = capture("silent")
    assert run.outcome(FAMILY) == (125, "unchecked") and "--launches 0:" in warnings(run)
    assert replay(reprise).outcome(FAMILY) == (125, "unchecked")


def test_other_devices_skip_machine_code(reprise, capture):
    capture("chain")
    assert reprise.run("replay", "a.reprise", "--target", "cpu").outcome("cpu") == (125, "skipped")
    if TARGET == "cpu":
        run = replay(reprise, env={"DOUBLE_ARCHITECTURE": "gfx1030"})
        assert run.outcome(FAMILY) == (125, "skipped")
        assert "no code for hip/gfx1030" in run.on(FAMILY)["reason"]


@pytest.mark.parametrize("scenes, option, launches, outputs", [
    ("silent", "--launches=0:", 1, 1), ("chain", "--launches=1:3", 2, 1),
    ("chain exported", "--launches=:1", 1, 1), ("chain pointers", "--kernels=gath*", 2, 7),
    ("chain pointers", "--launches=5:", 1, 7), ("graph", "--launches=3:4", 2, 2),
    ("mapped", "--launches=1:", 1, 1)])
def test_some_launches_are_captured_from_a_snapshot(reprise, capture, scenes, option, launches,
                                                    outputs):
    run = capture(scenes, option)
    result = run.on(FAMILY)
    assert run.outcome(FAMILY) == (0, "identical"), run.err
    assert (result["application"]["launches"], len(result["outputs"])) == (launches, outputs)
    if TARGET == "cpu" and "pointers" not in scenes:
        assert replay(reprise, env=WRONG).outcome(FAMILY) == (1, "mismatch")


def test_the_quota_ends_the_capture_and_not_the_application(reprise, capture):
    run = capture("chain " * 100, "--max-size", "80K")
    assert run.outcome(FAMILY) == (0, "identical") and "--max-size" in warnings(run)
    assert 0 < run.on(FAMILY)["application"]["launches"] < 400
    assert run.err.count("86 7646\n") == 100
    assert "stops short" in warnings(replay(reprise))


def test_what_cannot_be_captured_is_refused_by_name(reprise, capture):
    run = capture("chain exported chain")
    assert run.outcome(FAMILY) == (1, "error")
    assert "at step 10, " in run.on(FAMILY)["reason"]
    assert "IpcGetMemHandle: memory that another process" in run.on(FAMILY)["reason"]
    assert run.err.count("86 7646\n") == 2
    again = replay(reprise)
    assert passes_but_failed(again) and "IpcGetMemHandle" in warnings(again)


@on_the_double
@pytest.mark.parametrize("scene, launches", [
    ("unbounded chain", 4), ("entry_points", 1), ("fat_binary", 1)])
def test_the_rarer_ways_of_hip_are_followed(capture, code_object, scene, launches):
    run = capture(scene, env={"CODE_OBJECT": str(code_object)})
    assert run.outcome(FAMILY) == (0, "identical"), run.err
    assert run.on(FAMILY)["application"]["launches"] == launches


@on_the_double
@pytest.mark.parametrize("scene, reason", [
    ("clusters", "in clusters"), ("graph:cooperative", "cooperative launch in a graph"),
    ("graph:box", "3D fill in a graph"), ("graph:changed", "set by a general call"),
    ("graph:reused", "a copy in a cloned"),
    ("semaphore", "hipImportExternalSemaphore: work that waits")])
def test_what_hip_does_not_give_back_is_refused(capture, code_object, scene, reason):
    run = capture(f"chain {scene}", env={"CODE_OBJECT": str(code_object)})
    assert run.outcome(FAMILY) == (1, "error") and reason in run.on(FAMILY)["reason"], run.err


@on_the_double
@pytest.mark.parametrize("architecture", ["gfx942", "gfx950"])
def test_generic_code_is_taken_from_the_narrowest_family(reprise, capture, code_object,
                                                         architecture):
    data = code_object.read_bytes()
    entries = b""
    for family, stand_in in (b"gfx9-generic", b"gfx1030"), (b"gfx9-4-generic", b"gfx90a"):
        at = data.index(b"hipv4-amdgcn-amd-amdhsa--" + stand_in)
        name = b"hipv4-amdgcn-amd-amdhsa--" + family
        entries += data[at - 24:at - 8] + len(name).to_bytes(8, "little") + name
    head = data[:24] + (2).to_bytes(8, "little") + entries
    code = reprise.write("code", head + data[len(head):])
    run = capture("module", env={"CODE_OBJECT": str(code), "DOUBLE_ARCHITECTURE": architecture})
    assert run.outcome(FAMILY) == (125, "skipped")  # the stand-in is still code for gfx90a
    stream = subprocess.check_output(["zstd", "-dc", reprise / "a.reprise"])
    assert b"gfx90a" in stream and b"gfx1030" not in stream


def test_a_killed_application_leaves_what_it_did(reprise, capture):
    run = capture("chain killed")
    assert run.outcome(FAMILY) == (1, "crash")
    assert run.on(FAMILY)["application"]["signal"] == signal.SIGKILL
    again = replay(reprise)
    assert passes_but_failed(again) and "signal 9" in warnings(again)


def test_a_fault_replays_at_its_step(reprise, capture):
    for run in capture("chain fault"), replay(reprise):
        assert run.outcome(FAMILY) == (1, "crash")
        assert (run.on(FAMILY)["step"], run.on(FAMILY)["kernel"]) == (8, "step")


def test_a_request_to_stop_goes_to_the_application(reprise, application):
    command = [REPRISE, "record", "-o", "a.reprise", "--", application, "chain", "waiting"]
    with subprocess.Popen(command, cwd=reprise.folder, env=reprise.env, stdout=subprocess.PIPE,
                          text=True) as process:
        assert [process.stdout.readline() for _ in range(2)] == ["86 7646\n", "waiting\n"]
        process.terminate()
        assert "signal 15" in process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 1
    assert passes_but_failed(replay(reprise))


@pytest.mark.parametrize("output, stem", [("é dossier/", "é dossier/application"),
                                          ("a.reprise", "./a")])
def test_each_process_gets_an_archive(reprise, application, output, stem):
    script = 'cd / && "$0" chain && "$0" && "$0" graph; exit 3'
    run = reprise.run("record", "-o", output, "--repeat", 1, "--", "sh", "-c", script, application)
    assert run.status == 1
    assert [(result["archive"], result["application"]["launches"], result["reason"])
            for result in run.results] == [
        (f"{stem}-{i}-gpu0.reprise", launches, "the application exited with status 3")
        for i, launches in enumerate([4, 6])]
    again = replay(reprise, ".")
    assert passes_but_failed(again) and not any("warnings" in result for result in again.results)


@on_the_double
def test_a_copy_between_devices_is_an_output_of_one_and_an_upload_to_the_other(reprise, capture):
    reprise.env["DOUBLE_PAIR"] = "1"
    run = capture("peers", output="out")
    assert [(result["target"], result["verdict"]) for result in run.results] == [
        ("hip", "identical"), ("hip:1", "identical")]
    assert steps(reprise, "out/application-0-gpu0.reprise")[2:] == ["launch", "read"]
    assert steps(reprise, "out/application-0-gpu1.reprise")[2:] == ["upload", "launch", "read"]
    assert "hipLaunchKernel: its kernel uses the memory of another" in capture("trespass").err


@pytest.mark.parametrize("damage, status, message", [
    ('truncate -s -400 "$spool"', 1, "in the middle of a step"),
    ('truncate -s 20 "$spool"', 1, "nothing was captured"),
    ('printf "%056d" 0 | tr 0 "\\0" >> "$spool"', 1, "the spool is damaged")])
def test_a_spool_may_end_anywhere(reprise, application, damage, status, message):
    script = f'"$0" chain chain killed; spool=$(echo "$REPRISE_CAPTURE_FOLDER"/*.spool); {damage}'
    run = reprise.plain("record", "-o", "a.reprise", "--", "sh", "-c", script, application)
    assert run.status == status and message in run.out + run.err
    if "middle" in message:
        again = replay(reprise)
        assert passes_but_failed(again) and len(again.on(FAMILY)["outputs"]) == 1


@on_the_double
def test_a_runtime_that_python_loads_is_captured(reprise, built):
    """Its symbols are then local, and not the next ones in the loader's order."""
    source = reprise.write("module.c", """int hipMalloc(), hipMemset(), hipMemcpy();
        void run(void) { void *p; char h[8]; hipMalloc(&p, 8L); hipMemset(p, 7, 8L);
                         hipMemcpy(h, p, 8L, 2); }""")
    subprocess.run(["cc", "-std=c11", "-shared", "-fPIC", source, built / "lib" / SONAME,
                    "-o", reprise / "module.so"], check=True)
    run = reprise.run("record", "-o", "a.reprise", "--", sys.executable, "-c",
                      "import ctypes; ctypes.CDLL('./module.so').run()")
    assert run.outcome(FAMILY) == (0, "identical") and "launched no kernel" in warnings(run)
    assert steps(reprise) == ["allocate", "fill", "read"]


@on_the_double
def test_diff_names_the_first_kernel_that_differs(reprise, capture):
    capture("copies")
    capture("copies", output="same.reprise")
    assert reprise.run("diff", "a.reprise", "same.reprise").outcome(FAMILY) == (0, "identical")
    capture("copies", output="b.reprise", env=WRONG)
    run = reprise.run("diff", "a.reprise", "b.reprise")
    assert (run.status, run.results[0]["kernel"]) == (1, "step")


@pytest.mark.parametrize("arguments, status, message", [
    (["--", "true"], 1, "nothing was captured"),
    (["--", "false"], 1, "exited with status 1"),
    (["--", "./absent"], 2, "cannot run ./absent"),
    (["p.yaml", "--", "true"], 2, "without programs"),
    (["--shard", "0/2", "--", "true"], 2, "without --shard"),
    (["p.yaml", "--kernels", "k"], 2, "needs a command"),
    (["--launches", "3:3", "--", "true"], 2, "4 or more"),
    (["--launches", "3", "--", "true"], 2, "expected A:B"),
    (["--max-size", "G", "--", "true"], 2, "expected bytes")])
def test_bad_use_writes_nothing(reprise, arguments, status, message):
    run = reprise.plain("record", "-o", "a.reprise", *arguments)
    assert run.status == status and message in run.err
    assert list(reprise.folder.iterdir()) == []


def test_an_archive_is_replaced_only_by_force(reprise, capture):
    capture("chain")
    run = capture("graph")
    assert run.status == 2 and "--force" in run.err and "4 382" not in run.err
    assert capture("graph", "--force").status == 0


@on_the_double
@pytest.mark.parametrize("name", ["captured-v1", "captured-reproducer-v1", "window-v1",
                                  "calls-v1", "samples-v1"])
def test_a_frozen_capture_still_replays(reprise, name):
    frozen = ROOT / f"tests/frozen/{name}.reprise"
    assert reprise.run("verify", frozen).status == 0
    assert replay(reprise, frozen).outcome(FAMILY) == (0, "identical")
    assert replay(reprise, frozen, env=WRONG).outcome(FAMILY) == (1, "mismatch")


def test_a_request_to_stop_is_not_lost_as_the_application_starts(reprise):
    for _ in range(10):
        run = reprise.plain("record", "-o", "a.reprise", "--", "sh", "-c",
                            f"kill $PPID; exec sleep {PATIENCE // 2}")
        assert run.status == 1 and "signal 15" in run.err
