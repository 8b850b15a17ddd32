"""Many single instructions through a tool with llvm-mc's command line, with one answer for each."""

import os
import re
import subprocess
from collections.abc import Callable
from typing import NamedTuple


class Answer(NamedTuple):
    """An instruction's text and bytes; or no bytes, and in `text` why not."""

    text: str
    code: bytes | None = None


REFUSED = Answer("refused")
CRASHED = Answer("crashed")

_LINE = re.compile(r"^(?:case_(\d+):|\s*(.*?)\s*; encoding: \[(.*)\])", re.MULTILINE)
_ERROR = re.compile(r"^<stdin>:(\d+):\d+: error: (.*)", re.MULTILINE)
PADDING = bytes.fromhex("000080bf") * 3
_SEPARATOR = "s_nop 0x7a5c", "[0x5c,0x7a,0x80,0xbf]"
_BATCH = 2000
_QUIET_CRASHES = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1", "LLVM_DISABLE_CRASH_REPORT": "1"}


def _answer(text: str, encoding: str) -> Answer:
    return Answer(text, bytes(int(byte[:4], 16) if byte.startswith("0x") else 0 for byte in encoding.split(",")))


def _run(command: list[str], cases: list[str], probe: str, read: Callable[[list], list[Answer]]) -> list[Answer]:
    """Each case is two lines. If the tool crashes, a `probe` that warns after each case shows how far it came."""

    def attempt(source: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, input=source, capture_output=True, text=True, errors="replace", env=_QUIET_CRASHES, check=False)

    answers: list[Answer] = []
    size = _BATCH
    while len(answers) < len(cases):
        part = cases[len(answers) : len(answers) + size]
        done = attempt("\n".join(part) + "\n")
        crashed = done.returncode not in (0, 1)
        if crashed:
            reached = re.findall(r"^<stdin>:(\d+):", attempt("".join(f"{case}\n{probe}\n" for case in part)).stderr, re.MULTILINE)
            part = part[: int(reached[-1]) // 3 if reached else 0]
            done = attempt("\n".join(part) + "\n")
        found = read(_LINE.findall(done.stdout))
        assert len(found) == len(part), f"{command}: {len(found)} answers for {len(part)} cases"
        for line, message in _ERROR.findall(done.stderr) * ("-disassemble" not in command):
            found[(int(line) - 1) // 2] = Answer(message)  # LLVM may have printed it all the same
        answers += found + [CRASHED] * crashed
        size = min(_BATCH, 2 * len(part) + 100)
    return answers


def _command(tool: list[str], config: str) -> list[str]:
    processor, _, features = config.partition(",")
    return [*tool, "-triple=amdgcn", f"-mcpu={processor}", f"-mattr={features}", "-show-encoding"]


def assemble(tool: list[str], config: str, lines: list[str]) -> list[Answer]:
    def read(printed: list[tuple[str, str, str]]) -> list[Answer]:
        answers: list[Answer] = []
        for label, text, encoding in printed:
            answers[len(answers) - (not label) :] = [REFUSED if label else _answer(text, encoding)]
        return answers

    return _run(_command(tool, config), [f"case_{i}:\n{line}" for i, line in enumerate(lines)], ".warning", read)


def disassemble(tool: list[str], config: str, codes: list[bytes]) -> list[Answer]:
    """The first instruction in each code. Padding follows it, since a change of bits may call for a literal."""

    def read(printed: list[tuple[str, str, str]]) -> list[Answer]:
        answers: list[Answer] = []
        first = None
        for _, text, encoding in printed:
            if text == _SEPARATOR[0]:
                answers.append(first or REFUSED)
            first = None if text == _SEPARATOR[0] else first or _answer(text, encoding)
        return answers

    groups = ["[" + ",".join(map(hex, code + PADDING)) + "]\n" + _SEPARATOR[1] for code in codes]
    return _run([*_command(tool, config), "-disassemble"], groups, "[0xff,0xff,0xff,0xff]", read)
