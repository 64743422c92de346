"""Timeouts and timings that do not depend on how busy the machine is."""

import struct

from harness import TARGET
from running import Running, is_alive, wait_until

# Less than the minute that compiling gets, so that letting it pass ends only a step.
TIMEOUT = 30 if TARGET == "cpu" else 1


class Clock:
    """The test double in clock_double.c. On a GPU the real clock serves."""

    def __init__(self, reprise, library):
        self.reprise = reprise
        if TARGET == "cpu":
            reprise.env["LD_PRELOAD"] = str(library)
            reprise.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"

    def count_processor_time(self):
        self.reprise.env["DOUBLE_CLOCK_PROCESSOR"] = "1"

    def run_with_hangs(self, *arguments, env):
        """Lets the timeout pass whenever a case spins. Cases must run one at a time."""
        arguments = [*arguments, "--timeout", TIMEOUT]
        if TARGET != "cpu":
            return self.reprise.on_target(*arguments, env=env)
        ahead, seconds = self.reprise.write("seconds-ahead", bytes(8)), 0
        env = {**env, "DOUBLE_CLOCK_AHEAD": str(ahead)}
        with Running(self.reprise, *arguments, "--target", TARGET, env=env) as command:
            while case := command.spinning_case(or_end=True):
                seconds += TIMEOUT
                with open(ahead, "r+b") as file:
                    file.write(struct.pack("q", seconds))
                wait_until(lambda: not is_alive(case))
            run = command.finish()
        command.json.unlink()  # no other command may replace this one's report
        return run
