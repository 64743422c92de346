"""--launcher, with Open MPI. tools/test_slurm.sh does the like with Slurm."""

import os
import shutil
import signal

import pytest

from programs import fault
from running import Running, descendants, is_alive, status_fields, wait_until

with_mpi = pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI")


@pytest.fixture(autouse=True)
def own_session_folder(reprise, tmp_path_factory):
    """An mpirun that ends removes the folder that all share, which another may be about to use."""
    reprise.env["OMPI_MCA_orte_tmpdir_base"] = str(tmp_path_factory.mktemp("mpi"))


def mpirun(ranks):
    return [
        "--launcher",
        f"mpirun --allow-run-as-root --oversubscribe --bind-to none -np {ranks} --host localhost"
        " --mca oob_tcp_if_include lo --mca plm isolated -x 'A_NOTE=two words'",
    ]


@with_mpi
def test_ranks_split_the_corpus_and_a_failure_stops_none_of_them(reprise, corpus):
    paths = corpus("scale", "copy", "copy", "scale", "copy")
    run = reprise.on_target("replay", "corpus", *mpirun(3), env=fault("ONE_WRONG"))
    assert (run.status, run.column("archive")) == (1, paths)
    assert run.column("verdict") == ["mismatch", "identical", "identical", "mismatch", "identical"]
    assert set(run.column("rank")) == {0, 1, 2}
    assert os.listdir(reprise.folder) == ["corpus"]


@with_mpi
@pytest.mark.once
def test_ranks_on_one_machine_divide_its_gpus(reprise, corpus, gpus):
    corpus("copy")
    gpus.plug_in(5, flaky=3, exclusive=1)
    run = reprise.run("replay", "corpus", "--target", "cuda", "--every-device", *mpirun(2))
    assert run.status == 0
    assert list(zip(run.column("rank"), run.column("target"))) == [
        (0, "cuda:0"),
        (0, "cuda:2"),
        (0, "cuda:4"),
        (1, "cuda:1"),
        (1, "cuda:3"),
    ]
    assert "(rank 1) disagrees with the rest on 1 case" in run.err


@with_mpi
@pytest.mark.once
def test_ranks_that_share_a_gpu_take_turns_when_timed(reprise, corpus, gpus):
    corpus("copy", "copy", "copy")
    gpus.plug_in(1)
    run = reprise.run("replay", "corpus", "--target", "cuda", "--max-slowdown", 2, *mpirun(3))
    assert (run.status, run.column("rank")) == (125, [0, 1, 2])
    assert all("times were not compared" in reason for reason in run.column("reason"))
    assert gpus.logged("copy") and not gpus.logged("overlap")


@with_mpi
@pytest.mark.once
@pytest.mark.parametrize("victim", ["rank", "command"])
def test_what_a_rank_did_not_finish_is_reported_and_can_be_resumed(reprise, corpus, victim):
    corpus("scale", "scale", "scale", "stuck", "scale", "scale", "scale", "scale")
    arguments = ["replay", "corpus", "--target", "cpu", "--jobs", 1, *mpirun(2)]
    env = fault("ENDLESS_LOOP")
    with Running(reprise, *arguments, env=env) as command:
        worker = status_fields(command.spinning_case())[1]
        rank = int(status_fields(worker)[1])
        family = descendants(command.process.pid)
        if victim == "rank":
            os.kill(rank, signal.SIGKILL)
        else:
            command.process.send_signal(signal.SIGINT)
        run = command.finish()
    wait_until(lambda: not any(map(is_alive, family)))
    assert run.status == (1 if victim == "rank" else -signal.SIGINT)
    number = run.results[3]["rank"]
    own = [result for result in run.results if result["rank"] == number]
    assert own[0]["verdict"] == "identical" and own[-1]["archive"] in run.out
    assert all(result.get("unfinished", False) == (result["case"] >= 3) for result in own)
    assert f"not finished by rank {number} on" in own[-1]["reason"]

    with Running(reprise, *arguments, "--resume", "out.json", env=env) as command:
        os.kill(command.spinning_case(), signal.SIGKILL)
        again = command.finish()
    assert again.column("resumed") == [None if it else True for it in run.column("unfinished")]
    assert again.column("verdict") == ["identical"] * 3 + ["crash"] + ["identical"] * 4


def test_a_missing_work_folder_is_bad_usage(reprise, corpus):
    corpus("copy")
    run = reprise.on_target("replay", "corpus", "--launcher", "env", "--work-dir", "none")
    assert run.status == 2 and "--work-dir" in run.err


def test_a_launcher_needs_a_target(reprise, corpus):
    corpus("copy")
    run = reprise.run("replay", "corpus", "--launcher", "env")
    assert run.status == 2 and "--launcher needs --target" in run.err


TWO = "env PMI_SIZE=2 PMI_RANK"


@pytest.mark.parametrize(
    "launcher, reason",
    [
        ("true", "no rank reported: it ended early"),
        ("false", "no rank reported: false exited with status 1"),
        ("./no-such-launcher", "exited with status 127"),
        (f"{TWO}=0", "rank 1 never reported"),
        ("""sh -c '"$@"; "$@"' sh""", "sh exited with status 1"),
        ("""sh -c 'rm corpus/01.reprise; "$@"' sh""", "it finds other cases at these paths"),
        (f"""sh -c '{TWO}=0 "$@"; {TWO}=1 REPRISE_CXXFLAGS=-DX "$@"' sh""", "no one stack ran"),
    ],
)
def test_launchers_that_fall_short_pass_nothing(reprise, corpus, launcher, reason):
    corpus("copy", "copy")
    run = reprise.on_target("replay", "corpus", "--launcher", launcher)
    assert run.status == 1 and reason in run.results[-1]["reason"] and reason in run.err


def test_a_rank_gets_the_folder_and_the_stack_but_not_the_commands_own_rank(reprise, corpus):
    corpus("scale")
    launcher = "env -C / -u REPRISE_CXXFLAGS"
    env = {**fault("ONE_WRONG"), "SLURM_PROCID": "3", "SLURM_STEP_NUM_TASKS": "8"}
    run = reprise.on_target("replay", "corpus", "--launcher", launcher, env=env)
    assert run.outcome() == (1, "mismatch") and run.on()["rank"] == 0


def test_a_launcher_that_fails_costs_no_results_to_resume_from(reprise, corpus):
    corpus("copy")
    arguments = ["replay", "corpus", "--target", "cpu", "--resume", "r.json", "--json", "r.json"]
    assert reprise.plain(*arguments).status == 0
    before = (reprise / "r.json").read_text()
    assert reprise.plain(*arguments, "--launcher", "false").status == 1
    assert (reprise / "r.json").read_text() == before
