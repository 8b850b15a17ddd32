"""Turns the saxpy kernel's y += a * x into y = a * x, by replacing one instruction in its code object.

usage: patch_instruction.py IN.hsaco OUT.hsaco
"""

import sys
from pathlib import Path

import gfxmc

binary = bytearray(Path(sys.argv[1]).read_bytes())
(kernel,) = gfxmc.kernels(binary)
old = next(instruction for instruction in kernel.instructions() if instruction.mnemonic == "v_fmac_f32")
text = old.text.replace("v_fmac_f32", "v_mul_f32")
new = gfxmc.encode(text, kernel.target)
if len(new) != old.size:
    sys.exit("The size differs: edit the text from gfxmc.disassemble, and assemble that.")

start = kernel.offset + old.address - kernel.address
binary[start : start + old.size] = new
for finding in gfxmc.check(binary):
    print(finding)
Path(sys.argv[2]).write_bytes(binary)
print(f"{old.address:#x}: {old.text} -> {text}")
