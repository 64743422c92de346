"""Programs of many steps over steps.hip, each step with a role."""

import shutil

from harness import FLAGS, ROOT

SOURCES = ROOT / "tests/bisect"
SOUND, DRIFT, NOISE, ODD, TAIL, ROUGH, CRASH, HANG, OVERRUN, FLAKY, UNWRITTEN, SLOW = range(12)
N = 96
GOOD = {FLAGS: "-DNOISY"}
BAD = {FLAGS: "-DNOISY -DPLANTED"}


def launch(kernel, *arguments, source="steps.hip"):
    return {"kernel": kernel, "source": source, "block": [32], "threads": [N], "args": [*arguments]}


def mix(a, b, out, role=SOUND):
    return launch("mix", a, b, out, {"u32": N}, {"i32": role})


def floats(**init):
    return {"type": "f32", "shape": [N], **({"init": init} if init else {})}


def chain(*roles):
    """Each step overwrites what the step before the last wrote."""
    ends = ["x"] + ["pq"[i % 2] for i in range(len(roles) - 1)] + ["y"]
    return {
        "name": "chain",
        "buffers": {"x": floats(uniform=[1, 2]), "p": floats(), "q": floats(), "y": floats()},
        "steps": [mix(ends[i], "x", ends[i + 1], role) for i, role in enumerate(roles)],
        "outputs": {"y": {}},
    }


def write(reprise, program, name="program.yaml"):
    path = reprise.write(name, program)
    for source in SOURCES.glob("*.hip"):
        if not (path.parent / source.name).exists():
            shutil.copy(source, path.parent)
    return name


def record(reprise, program, archive="a.reprise", env=GOOD):
    reprise.record(write(reprise, program), archive, env=env)
    return archive
