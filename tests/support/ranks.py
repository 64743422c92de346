"""A launcher that needs no MPI, and gives each rank variables of its own."""

import shlex


def launcher(reprise, *environments):
    lines = [f"env PMI_RANK={rank} PMI_SIZE={len(environments)} "
             + shlex.join(f"{name}={value}" for name, value in variables.items()) + ' "$@" &'
             for rank, variables in enumerate(environments)]
    script = reprise.write("launcher.sh", "\n".join([*lines, "wait\n"]))
    return "--launcher", f"sh {shlex.quote(str(script))}"
