"""Changes to valid instructions that land near the edge between what is valid and what is not."""

import random
import re

REGISTERS = ["v0", "v1", "v127", "v128", "v254", "v255", "v256", "v1.l", "v2.h", "v127.h", "v128.l", "v255.h", "v[0:1]", "v[1:2]", "v[254:255]", "v[255:256]", "v[0:2]", "v[4:7]", "v[1:4]", "v[252:255]", "v[0:7]", "v[2:17]", "v[0:31]", "a0", "a255", "a[0:1]", "a[1:2]", "a[4:7]", "a[0:15]", "s0", "s1", "s101", "s102", "s103", "s104", "s105", "s106", "s[0:1]", "s[1:2]", "s[100:101]", "s[102:103]", "s[104:105]", "s[4:7]", "s[2:5]", "s[96:99]", "s[100:103]", "s[8:15]", "s[4:6]", "ttmp0", "ttmp11", "ttmp12", "ttmp15", "ttmp[0:1]", "ttmp[14:15]", "ttmp[4:7]", "ttmp[4:11]", "vcc", "vcc_lo", "vcc_hi", "exec", "exec_lo", "exec_hi", "m0", "null", "off", "flat_scratch", "flat_scratch_lo", "xnack_mask", "xnack_mask_hi", "tba", "tma_lo", "src_scc", "vccz", "execz", "src_shared_base", "src_private_limit", "src_pops_exiting_wave_id", "lds_direct", "src_flat_scratch_base_lo", "src_flat_scratch_base_hi", "[s2,s3]", "[v4]"]

CONSTANTS = ["0", "1", "-1", "7", "8", "15", "16", "-16", "-17", "31", "32", "63", "64", "65", "127", "128", "255", "256", "4095", "4096", "-4096", "0x7fff", "0x8000", "0xffff", "0x10000", "-32768", "-32769", "0xfffff", "0x100000", "0x7fffff", "0x800000", "0x7fffffff", "0x80000000", "0xffffffff", "0x100000000", "0x3c00", "0x3f80", "0x3f800000", "0x3ff00000", "0x3118", "0x3e22f983", "0x3ff0000000000000", "0x123456789abcdef0", "0.5", "-0.5", "1.0", "-4.0", "0.0", "1.5", "0.1", "65504.0", "1e10", "0.15915494", "0.15915494309189532", "lit(1)", "lit(1.0)", "lit(0x12345)", "lit64(1)", "lit64(0x100000001)", "2+3"]

WRAPPERS = ["-{}", "|{}|", "-|{}|", "neg({})", "abs({})", "sext({})"]
SUFFIXES = ["", "_e32", "_e64", "_sdwa", "_dpp", "_e64_dpp"]

_SUFFIX = re.compile(r"(_e64_dpp|_e32|_e64|_sdwa|_dpp)$")
_PIECE = re.compile(r"(?:[^\s,\[(]|\[(?:[^\[\]]|\[[^\]]*\])*\]|\((?:[^()]|\([^()]*\))*\))+")
_MODIFIER = re.compile(r"[a-z_0-9]+:.*|(?!off$|null$|vcc|exec|m0$|flat_|xnack_|t[bm]a|src_|ttmp|[vs]\d|a(?!16$)\d|p\d|mrt|pos|param|prim|dual_)[a-z_][a-z_0-9]*")


class Line:
    """One instruction, or one half of a dual one, in parts."""

    def __init__(self, text: str):
        self.mnemonic, *pieces = _PIECE.findall(text)
        self.modifiers = [piece for piece in pieces if _MODIFIER.fullmatch(piece)]
        self.operands = [piece for piece in pieces if piece not in self.modifiers]

    def __str__(self) -> str:
        return " ".join(filter(None, [self.mnemonic, ", ".join(self.operands), *self.modifiers]))


class TextMutator:
    def __init__(self, lines: list[str], chance: random.Random):
        self.lines, self.chance = lines, chance
        self.by_family: dict[str, list[str]] = {}
        for line in lines:
            self.by_family.setdefault(line.split("_")[0], []).append(line)
        self.families = sorted(self.by_family)

    def _donor(self, line: Line) -> Line:
        """Mostly an instruction of the same family, whose parts are likelier to fit."""
        related = self.by_family.get(line.mnemonic.split("_")[0], self.lines) if self.chance.random() < 0.9 else self.lines
        return Line(self.chance.choice(self.chance.choice(related).split(" :: ")))

    def _change_operand(self, line: Line) -> None:
        choose, at = self.chance.choice, self.chance.randrange(len(line.operands))
        donated = self._donor(line).operands or REGISTERS
        wrapped = choose(WRAPPERS).format(line.operands[at])
        line.operands[at] = choose([choose(REGISTERS), choose(REGISTERS), choose(CONSTANTS), choose(donated), choose(line.operands), wrapped])

    def _change_modifier(self, line: Line) -> None:
        choose, at = self.chance.choice, self.chance.randrange(len(line.modifiers) + 1)
        kind = self.chance.randrange(4) if at < len(line.modifiers) else 0
        if kind <= 1:
            line.modifiers[at : at + kind] = [choose(self._donor(line).modifiers or ["clamp"])]
        elif kind == 2:
            del line.modifiers[at]
        else:
            line.modifiers[at] = re.sub(r"-?\b(0x[0-9a-f]+|\d+)\b", lambda _: choose(CONSTANTS[:20] + ["0", "1", "2", "3"] * 5), line.modifiers[at], count=1)

    def _change(self, line: Line) -> None:
        kind = self.chance.random()
        if kind < 0.55 and line.operands:
            self._change_operand(line)
        elif kind < 0.85:
            self._change_modifier(line)
        elif kind < 0.92:
            line.mnemonic = _SUFFIX.sub("", line.mnemonic) + self.chance.choice(SUFFIXES[:1] * 5 + SUFFIXES)
        elif kind < 0.97:
            line.mnemonic = self._donor(line).mnemonic
        elif line.operands:
            del line.operands[self.chance.randrange(len(line.operands))]

    def mutant(self) -> str:
        """Half the time each family is as likely as any other, because most forms are vector arithmetic."""
        pool = self.by_family[self.chance.choice(self.families)] if self.chance.random() < 0.5 else self.lines
        halves = [Line(half) for half in self.chance.choice(pool).split(" :: ")]
        for _ in range(self.chance.choice([1, 1, 1, 2])):
            self._change(self.chance.choice(halves))
        return " :: ".join(map(str, halves))


def flip_bits(code: bytes, chance: random.Random) -> bytes:
    value = int.from_bytes(code, "little")
    for _ in range(chance.choice([1, 1, 1, 2, 3])):
        value ^= 1 << chance.randrange(len(code) * 8)
    return value.to_bytes(len(code), "little")
