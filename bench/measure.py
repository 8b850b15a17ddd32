"""Ways of doing a piece of work, and the timing of two of them in turn."""

import hashlib
import os
import statistics
import struct
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

OUT = Path("out")
MOST_TURNS = 41


class Runner(Protocol):
    def seconds(self) -> float:
        """Does the work once more."""

    def outcome(self) -> tuple[list[bytes], float | None]:
        """What the work makes, and its peak memory in megabytes if that can be told."""


def use_cores(count: int) -> None:
    """For this process, and for those that it starts."""
    os.sched_setaffinity(0, CORES[-count:])


CORES = sorted(os.sched_getaffinity(0))


@dataclass
class Commands:
    """Whole processes, one after another. Each writes to OUT if it names it, and otherwise to standard output."""

    lines: Sequence[Sequence[str | Path]]
    cores: int = 1

    def seconds(self) -> float:
        use_cores(self.cores)
        silence = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_WRONLY, 0) for descriptor in (1, 2)]
        total = 0.0
        for line in self.lines:
            words = [str(word) for word in line]
            OUT.unlink(missing_ok=True)
            start = time.perf_counter()
            _, status = os.waitpid(os.posix_spawnp(words[0], words, os.environ, file_actions=silence), 0)
            total += time.perf_counter() - start
            if status:
                raise subprocess.CalledProcessError(status, words)
        return total

    def outcome(self) -> tuple[list[bytes], float]:
        use_cores(self.cores)
        made, peak = [], 0
        for line in self.lines:
            done = subprocess.run(["time", "-f%M", "-opeak", *line], capture_output=True, check=True)
            made.append(OUT.read_bytes() if OUT in line else done.stdout)
            peak = max(peak, int(Path("peak").read_text()))
        return made, peak / 1024


@dataclass
class CallFromC:
    """A library call, which gfxmc-timer repeats and times."""

    line: Sequence[str | Path]

    def seconds(self) -> float:
        use_cores(1)
        return float(subprocess.run(self.line, capture_output=True, check=True).stdout)

    def outcome(self) -> tuple[list[bytes], None]:
        self.seconds()
        return [OUT.read_bytes()], None


@dataclass
class CallFromPython:
    """A call in this process, timed as gfxmc-timer does."""

    call: Callable[[], bytes | str]

    def seconds(self) -> float:
        use_cores(1)
        times: list[float] = []
        while len(times) < 3 or sum(times) < 0.1:
            start = time.perf_counter()
            self.call()
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def outcome(self) -> tuple[list[bytes], None]:
        made = self.call()
        return [made.encode() if isinstance(made, str) else made], None


def everything(output: bytes) -> bytes:
    return output


def loaded_sections(code_object: bytes) -> bytes:
    """A digest of what a loader sees. The rest of the file names the linker."""
    (table,), (count,) = struct.unpack_from("<Q", code_object, 40), struct.unpack_from("<H", code_object, 60)
    digest = hashlib.sha256()
    for index in range(count):
        _, kind, flags, address, offset, size = struct.unpack_from("<IIQQQQ", code_object, table + 64 * index)
        is_loaded, has_bytes = flags & 2, kind != 8
        if is_loaded:
            digest.update(struct.pack("<QQ", address, size) + code_object[offset : offset + size * has_bytes])
    return digest.digest()


@dataclass
class Race:
    """Two ways to the same result, or one way and the result that it must give."""

    ours: Runner
    peer: Runner | bytes
    peer_name: str = ""
    essence: Callable[[bytes], bytes] = everything  # the part of an output that must agree
    goal: float | None = None
    judged_by: Literal["speed-up", "slow-down", "rate", "time"] = "speed-up"
    memory_goal: float | None = None  # as a share of the peer's


@dataclass
class Result:
    race: Race
    seconds: float
    peer_seconds: float | None
    speed_up: float
    megabytes: float | None
    peer_megabytes: float | None


class Disagreement(Exception):
    pass


def run_race(race: Race, duration: float) -> Result:
    """Takes turns for about `duration` seconds, and at least three times. The speed-up is the median of the turns'."""
    peer = None if isinstance(race.peer, bytes) else race.peer
    made, megabytes = race.ours.outcome()
    expected, peer_megabytes = ([race.peer], None) if isinstance(race.peer, bytes) else race.peer.outcome()
    if not all(made) or list(map(race.essence, made)) != list(map(race.essence, expected)):
        raise Disagreement("the outputs differ")
    turns: list[tuple[float, float]] = []
    end = time.perf_counter() + duration
    while len(turns) < 3 or (len(turns) < MOST_TURNS and time.perf_counter() < end):
        turns.append((race.ours.seconds(), peer.seconds() if peer else 0))
    seconds, peer_seconds = (statistics.median(turn[side] for turn in turns) for side in (0, 1))
    speed_up = statistics.median(theirs / ours for ours, theirs in turns)
    return Result(race, seconds, peer_seconds or None, speed_up, megabytes, peer_megabytes)
