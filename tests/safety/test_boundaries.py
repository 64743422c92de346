"""What compiling can read, what runs code, and what gets written."""

import ctypes
import json
import os
import select

import pytest
import zstandard

from programs import one_kernel, record_scale, write_scale

WORD = "canary_word"
IN_OPEN = 0x20
BODY = "__global__ void k(int *y) { *y = 1; %s }\n"
Y = {"y": {"type": "i32", "shape": [1]}}


class Canary:
    """A file outside the program's folder, which knows whether anyone opened it."""

    def __init__(self, reprise):
        self.path = reprise.write("outside/canary.h", f"#error {WORD}\n")
        self.libc = ctypes.CDLL(None)
        self.events = self.libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        assert self.libc.inotify_add_watch(self.events, bytes(self.path), IN_OPEN) >= 0

    def was_opened(self):
        return bool(select.select([self.events], [], [], 0)[0])


@pytest.fixture
def canary(reprise):
    it = Canary(reprise)
    yield it
    assert not it.was_opened()
    it.path.read_text()
    assert it.was_opened()
    os.close(it.events)


PASSES = 0, "identical", ""
OUTSIDE = 1, "error", "is outside the program's files, and is not read"
ASSEMBLY = 125, "skipped", "the kernel uses inline assembly"
MISTAKE = 1, "error", "k.hip:2:37: error: 'mistake' was not declared"
NOT_ALLOWED = 2, "invalid", "is not allowed; those allowed are"
CONTROL = 2, "invalid", "has a control character"
NO_NAME = 2, "invalid", "is not a C++ name"


def check(reprise, program, status, verdict, reason):
    run = reprise.run("check", program, "--target", "ref")
    assert run.outcome("ref") == (status, verdict) and reason in run.on("ref")["reason"], run.err
    assert WORD not in run.out + run.err


@pytest.mark.once
@pytest.mark.parametrize("source, ending", [
    ('#include "PATH"\n' + BODY % "", OUTSIDE),
    ("#define P <PATH>\n#include P\n" + BODY % "", OUTSIDE),
    ('__device__ char c[] = {\n#embed "PATH"\n};\n' + BODY % "*y = c[0];",
     (1, "error", "is not a directive that reprise knows")),
    ('#if __has_include("PATH")\n#error ' + WORD + "\n#endif\n" + BODY % "", PASSES),
    (BODY % '*y = __has_include("PATH");', (1, "error", "'__has_include' was not declared")),
    ('asm(".include \\"PATH\\"");\n' + BODY % 'asm(".incbin \\"PATH\\"");', ASSEMBLY),
    (BODY % 'static int v asm("v\\n.include \\"PATH\\""); *y = v++;',
     (1, "error", "'v' has not been declared")),
    ('__attribute__((section("a\\n.include \\"PATH\\"\\n#")))\n' + BODY % "",
     (125, "skipped", "an attribute that may hold an assembler's directive")),
    ('#pragma GCC dependency "PATH"\n' + BODY % '_Pragma("GCC dependency \\"PATH\\"")', PASSES),
    ('#line 1 "PATH"\n' + BODY % "mistake;", MISTAKE),
    ('# 1 "PATH"\n' + BODY % "mistake;", MISTAKE),
    (BODY % 'const char *s = R"(\n#include "PATH"\n)"; /* \r#include "PATH"\r */', PASSES),
])
def test_a_source_cannot_have_a_file_read(reprise, canary, source, ending):
    program = one_kernel(reprise, source.replace("PATH", str(canary.path)), Y, ["y"], block=1)
    check(reprise, program, *ending)


@pytest.mark.once
@pytest.mark.parametrize("changes, ending", [
    ({"options": ["-include", "PATH"]}, NOT_ALLOWED),
    ({"options": ["@PATH"]}, NOT_ALLOWED),
    ({"options": ['-DX=1\n#include "PATH"']}, CONTROL),
    ({"options": ['-DX=asm(".include \\"PATH\\"");']}, ASSEMBLY),
    # Names that only the toolchain's headers and reprise's own use.
    ({"options": ['-Dnamespace=asm(".include \\"PATH\\""); namespace']}, PASSES),
    ({"options": ['-D__extension__=_Pragma("GCC dependency \\"PATH\\"")']}, PASSES),
    ({"options": ['-D__builtin_expect(a,b)=({ asm(".include \\"PATH\\""); a; })']}, PASSES),
    ({"kernel": "k _Pragma(__STRING(GCC dependency <PATH>))"},
     (1, "error", "_Pragma is no part of a kernel's or a variable's name")),
    ({"kernel": 'k)\n#include "PATH"\n('}, CONTROL),
    ({"kernel": 'k<[] { asm(".include \\"PATH\\""); }>'}, NO_NAME),
    ({"kernel":
      'k) {}}; asm(".include \\"PATH\\""); const rp_host_kernel b[] = { RP_KERNEL("k", k'},
     NO_NAME),
    ({"symbols": {'v) {}}; asm(".include \\"PATH\\""); int b[] = { (0': "y"}}, NO_NAME),
])
def test_nor_can_an_option_or_a_name(reprise, canary, changes, ending):
    path = one_kernel(reprise, "#ifndef X\n#define X\n#endif\n" + BODY % "X", Y, ["y"], block=1)
    program = json.loads(path.read_text())
    program["steps"][0].update(json.loads(json.dumps(changes).replace("PATH", str(canary.path))))
    check(reprise, reprise.write(path.name, program), *ending)


@pytest.mark.once
def test_looking_at_an_archive_runs_nothing(reprise):
    """Code could come to run only in a worker, so no process may start but a janitor."""
    record_scale(reprise)
    reprise.plain("replay", "scale.reprise", "--target", "cpu", "--json", "r.json")

    def loaded(*command):
        run = reprise.plain(*command, env={"LD_DEBUG": "files"})
        assert run.status == 0, run.out
        return run.err.count("initialize program:"), run.err.count("dynamically loaded by")

    for command in [
        ["verify", "scale.reprise"],
        ["inspect", "scale.reprise"],
        ["extract", "scale.reprise", "-o", "out"],
        ["diff", "scale.reprise", "scale.reprise"],
        ["report", "r.json", "--html", "r.html"],
    ]:
        assert loaded(*command) == (1, 0), command
    assert loaded("replay", "scale.reprise", "--target", "cpu")[0] > 1


@pytest.mark.parametrize("name", ["inputs", "sources", "golden"])
def test_extract_follows_no_link_out_of_its_folder(reprise, name):
    record_scale(reprise)
    (reprise / "outside").mkdir()
    (reprise / "out").mkdir()
    (reprise / "out" / name).symlink_to(reprise / "outside")
    run = reprise.plain("extract", "scale.reprise", "-o", "out")
    assert run.status == 2 and "exists already" in run.err
    assert list((reprise / "outside").iterdir()) == []


def test_no_unlisted_variable_is_anywhere_in_an_archive(reprise):
    env = {"MY_SECRET": WORD, "REPRISE_TOKEN": WORD, "ROCM_PATH": "listed_value"}
    reprise.record(write_scale(reprise), "a.reprise", env=env)
    with open(reprise / "a.reprise", "rb") as file:
        content = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True).read()
    assert b"listed_value" in content and WORD.encode() not in content
