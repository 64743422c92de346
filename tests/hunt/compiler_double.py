#!/usr/bin/python3 -IS
"""A test double of a faulty compiler: the real one, behind a fault that DOUBLE_FAULT names. The
fault meets kernels that call __brev, and only above -O1."""

import os
import signal
import struct
import sys
from pathlib import Path


def let_a_timeout_pass():
    with open(os.environ["DOUBLE_CLOCK_AHEAD"], "r+b") as file:
        (seconds,) = struct.unpack("q", file.read())
        file.seek(0)
        file.write(struct.pack("q", seconds + 1000))


def plant(fault, unit):
    prelude, mark, kernels = unit.read_text().partition('"find.cu"')
    if "__brev(" not in kernels:
        return
    if fault == "hang":
        let_a_timeout_pass()
        signal.pause()
    if fault == "lack":
        sys.exit("find.cu:3: error: '__brev' was not declared in this scope")
    if fault == "internal error":
        print("find.cu:3: internal compiler error: cannot expand the call of __brev", flush=True)
        if " k1(" in kernels:
            os.kill(os.getpid(), signal.SIGSEGV)
        sys.exit(4)
    if fault == "trap" or (fault == "trap in company" and " k3(" in kernels):
        kernels = kernels.replace("__brev(", "(__builtin_trap(), 0) + __brev(")
    if fault == "wrong" or (fault == "wrong in company" and " k1(" in kernels):
        kernels = kernels.replace("__brev(", "4 + __brev(")
    unit.write_text(prelude + mark + kernels)


levels = [word for word in sys.argv if word.startswith("-O")]
if "unit.cpp" in sys.argv and levels[-1] in ("-O2", "-O3"):
    plant(os.environ.get("DOUBLE_FAULT"), Path("unit.cpp"))
os.execv("/usr/bin/c++", ["/usr/bin/c++", *sys.argv[1:]])
