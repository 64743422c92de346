"""`check --against`: a baseline that cannot be trusted or cannot run; folders; and samples."""

import pytest

from archives import opened, resealed
from changes import HARMLESS, norm_by, product_by
from networks import Network, layers, random


def edit_golden(reprise, name, change):
    archive = opened(reprise / name)
    change(archive.recording["goldens"][0])
    reprise.write(name, resealed(archive))


def at_step(step, **fields):
    return lambda golden: next(it for it in golden["changes"] if it["step"] == step).update(fields)


def check(reprise, new="new.reprise", old="old.reprise"):
    run = reprise.run("check", new, "--against", old, "--target", "cpu")
    return run.status, run.results[0]


def test_a_step_of_the_baseline_must_match_its_fingerprint_unless_it_varies(reprise):
    layers().record(reprise, "old.reprise")
    layers(1, **HARMLESS).record(reprise, "new.reprise")
    edit_golden(reprise, "old.reprise", at_step(8, hash=1))
    status, result = check(reprise)
    assert (status, result["baseline_step"], result["call"]["scope"]) == (
        1, 8, "model.layers.1.norm")
    assert "the driver or the hardware changed: step 8" in result["reason"]
    edit_golden(reprise, "old.reprise", at_step(7, varies=True))
    assert check(reprise)[0] == 0


def test_noise_runs_leave_the_baseline_as_it_was(reprise):
    layers(product0=product_by("product_short")).record(reprise, "old.reprise")
    layers(1).record(reprise, "new.reprise")
    status, result = check(reprise)
    assert (status, result["calls"]["checked"]) == (0, 9)


def test_a_baseline_that_varies_is_held_to_its_read_backs(reprise):
    layers().record(reprise, "old.reprise")
    layers(norm0=norm_by("scale_large")).record(reprise, "new.reprise")
    wrong, old = opened(reprise / "new.reprise"), opened(reprise / "old.reprise")
    golden = old.recording["goldens"][0]
    at_step(4, varies=True)(golden)
    golden["outputs"] = wrong.recording["goldens"][0]["outputs"]
    more = set(wrong.chunks) - set(old.chunks)
    reprise.write("old.reprise", resealed(old, map(wrong.chunk, more)))
    status, result = check(reprise, "old.reprise")
    assert status == 1 and "no longer replays as it was recorded" in result["reason"]


@pytest.mark.parametrize("changes, status, scope, words", [
    ({}, 125, None, "the stored samples and the oracles find no fault"),
    ({"product1": product_by("product_tf32")}, 1, "model.layers.1.product", "TF32 was not asked"),
    ({"norm1": lambda it, a: it.scale(a, 0.714)}, 1, "model.layers.1.norm", "samples leaps"),
])
def test_a_baseline_of_another_device(reprise, changes, status, scope, words):
    layers().record(reprise, "old.reprise")
    edit_golden(reprise, "old.reprise", lambda it: it.update(target="hip", kind="hip/gfx942"))
    layers(1, **HARMLESS, **changes).record(reprise, "new.reprise")
    found, result = check(reprise)
    assert (found, result.get("call", {}).get("scope")) == (status, scope)
    assert words in result["reason"] + result.get("details", "")


def test_a_crash_of_either_side_ends_the_other(reprise):
    def network(value):
        it = Network()
        result = it.empty([4, 4])
        it.read(it.apply("my::fussy", "scale_fussily", {"self": it.upload(random(0, 4, 4) * 0 + 3)},
                         value, result))
        return it

    network(2).record(reprise, "old.reprise")
    network(2.0001).record(reprise, "new.reprise")
    crashing = network(2)
    crashing.program["steps"][1]["launch"]["arguments"][1]["relocations"] = [{"offset": 4096}]
    crashing.save(reprise, "crash.reprise")
    assert check(reprise, "crash.reprise")[1]["verdict"] == "crash"
    # It crashes only on nudged inputs, which is no change of the driver.
    edit_golden(reprise, "new.reprise", lambda golden: golden.pop("samples"))
    status, result = check(reprise)
    assert status == 125 and "while its noise was measured" in result["reason"]


def test_two_folders(reprise):
    for name, changes in ("a", {}), ("b", HARMLESS), ("c", {"norm1": norm_by("scale_large")}):
        layers().record(reprise, f"old/{name}.reprise")
        layers(1, **changes).record(reprise, f"new/{name}.reprise")
    layers().record(reprise, "old/gone.reprise")
    layers().record(reprise, "new/new.reprise")
    run = reprise.run("check", "new", "--against", "old", "--target", "cpu")
    assert run.column("verdict") == ["identical", "drift", "mismatch", "mismatch", "unchecked"]
    assert run.results[2]["command"] == "reprise check new/c.reprise --target cpu --against old"
    assert run.results[3]["command"].startswith("reprise check new --filter ")
    assert check(reprise, "new/b.reprise", "old")[1]["verdict"] == "drift"


def test_diff_plots_the_samples_along_the_calls(reprise):
    layers().record(reprise, "old.reprise")
    layers(1, norm1=norm_by("scale_large"), **HARMLESS).record(reprise, "new.reprise")
    run = reprise.run("diff", "old.reprise", "new.reprise")
    errors = [it["error"] for it in run.on("cpu")["sampled_errors"]]
    assert len(errors) == 9 and 0 < max(errors[:4]) < 1e-6 and 0.019 < errors[4] < 0.021
    assert "      |                 88888                  | 2.0e-02          norm\n" in run.err
    assert "sampled" not in reprise.run("diff", "old.reprise", "old.reprise").err
