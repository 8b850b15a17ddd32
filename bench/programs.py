"""Seeded programs for the benchmark: OpenCL for clang to compile, and a kernel that is written in macros."""

from random import Random

INTEGERS = ("int", "int", "uint", "long", "short")
REALS = ("float", "float", "float", "double", "half")
TYPES = INTEGERS + REALS

PRELUDE = """\
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef unsigned uint;
"""


class KernelWriter:
    """Writes one kernel of arithmetic, memory accesses, loops and branches. No two are alike."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.variables = [(f"x{index}", random.choice(TYPES)) for index in range(random.randint(6, 40))]

    def variable(self, kind: str) -> str:
        alike = [name for name, own in self.variables if own == kind]
        return self.random.choice(alike) if alike else f"({kind}){self.random.choice(self.variables)[0]}"

    def element(self, kind: str) -> str:
        index = self.random.choice(["id", "id", "group", "id * n", self.variable("uint")])
        return f"((global {kind} *){self.random.choice('abc')})[{index} + {self.random.randrange(600)}]"

    def condition(self) -> str:
        kind = self.random.choice(TYPES)
        if self.random.random() < 0.3:
            return f"n + group > {self.random.randrange(200)}"
        return f"{self.value(kind, 1)} {self.random.choice(['<', '>', '==', '>='])} {self.variable(kind)}"

    def value(self, kind: str, depth: int) -> str:
        roll = self.random.random()
        if not depth:
            constant = self.random.choice([1, 2, 4, self.random.randrange(3, 60), self.random.randrange(9999)])
            return self.variable(kind) if roll < 0.7 else self.element(kind) if roll < 0.85 else f"({kind}){constant}"
        left, right = self.value(kind, depth - 1), self.value(kind, self.random.randrange(depth))
        if roll < 0.08:
            return f"({self.condition()} ? {left} : {right})"
        if roll < 0.16:
            return f"({kind}){self.value(self.random.choice(TYPES), depth - 1)}"
        if roll < 0.24 and kind in INTEGERS:
            return f"({left} {self.random.choice(['<<', '>>'])} {self.random.randrange(1, 15)})"
        if roll < 0.18 or 0.24 <= roll < 0.245:
            return f"({left} / {self.variable(kind)})"
        return f"({left} {self.random.choice('++-**' if kind in REALS else '++-*&|^')} {right})"

    def statement(self, depth: int) -> str:
        name, kind = self.random.choice(self.variables)
        roll = self.random.random()
        if depth and roll < 0.10:
            return f"if ({self.condition()}) {{ {self.block(depth - 1)} }} else {{ {self.block(0)} }}"
        if depth and roll < 0.14:
            return f"for (int k = {self.random.randrange(9)}; k < n; k++) {{ id += k; {self.block(depth - 1)} }}"
        if roll < 0.28:
            return f"{self.element(kind)} = {self.value(kind, 2)};"
        if roll < 0.34:
            shared = f"((local {kind} *)shared)"
            other = f"{shared}[(id ^ {self.random.randrange(64)}) + {self.random.randrange(99)}]"
            return f"{shared}[id] = {name}; __builtin_amdgcn_s_barrier(); {name} += {other};"
        if roll < 0.35:
            return f"{name} += __atomic_fetch_add(&{self.element('int')}, {self.variable('int')}, __ATOMIC_RELAXED);"
        return f"{name} += {self.value(kind, self.random.randint(1, 3))};"

    def block(self, depth: int) -> str:
        return " ".join(self.statement(depth) for _ in range(self.random.randint(1, 4)))

    def kernel(self, name: str, statements: int) -> str:
        lines = [
            f"kernel void {name}(global char *a, global char *b, global char *c, local char *shared, int n) {{",
            "int id = __builtin_amdgcn_workitem_id_x(), group = __builtin_amdgcn_workgroup_id_x();",
            *(f"{kind} {own} = ((global {kind} *)a)[id + {64 * at}];" for at, (own, kind) in enumerate(self.variables)),
            *(self.statement(2) for _ in range(statements)),
            *(f"((global {kind} *)c)[id + {64 * at}] = {own};" for at, (own, kind) in enumerate(self.variables)),
        ]
        return "\n    ".join(lines) + "\n}\n"


def kernel_name(number: int) -> str:
    """All have one length, so that one can replace another in an object."""
    return f"kernel{number:04}"


def opencl(seed: int, kernels: int, statements: range) -> str:
    """A module of kernels, each with some number of statements from the range."""
    random = Random(seed)
    return PRELUDE + "".join(
        KernelWriter(random).kernel(kernel_name(number), random.choice(statements)) for number in range(kernels)
    )


MACROS = r"""
.set next_vgpr, 1
.macro allocate name, count
    .set \name, next_vgpr
    .set next_vgpr, next_vgpr + \count
.endm
.macro load_row first, count, offset
    .set column, 0
    .rept \count
        buffer_load_dword v[\first + column], v0, s[4:7], 0 offen offset:0 + (\offset + 4 * column) % 4096
        .set column, column + 1
    .endr
.endm
.macro multiply sum, left, right, is_first=0
    .if \is_first
        v_mul_f32 v[\sum], v[\left], v[\right]
    .else
        v_fmac_f32 v[\sum], v[\left], v[\right]
    .endif
.endm
.macro tile rows, columns, offset
    load_row lefts, \rows, \offset
    load_row rights, \columns, \offset + 256
    s_waitcnt vmcnt(0)
    .set cell, 0
    .rept \rows * \columns
        multiply sums + cell, lefts + cell / \columns, rights + cell%\columns, (\offset < 64)
        .set cell, cell + 1
    .endr
.endm
allocate lefts, 12
allocate rights, 12
allocate sums, 144
"""


def macro_kernel(seed: int, tiles: int) -> str:
    """Matrix tiles for gfx942, with registers allocated and loops unrolled by the assembler."""
    random = Random(seed)
    calls = (
        f"tile {random.randint(2, 12)}, {random.randint(2, 12)}, {4 * random.randrange(999)}" for _ in range(tiles)
    )
    return MACROS + "\n".join(calls) + "\ns_endpgm\n"
