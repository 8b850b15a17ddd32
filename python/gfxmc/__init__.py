"""An assembler, disassembler, linker and checker for AMD GPUs.

    code_object = gfxmc.assemble(source, "gfx942")
    print(gfxmc.disassemble(code_object))

Any number of threads may call it at once: the work is done in C, without the GIL.
"""

from . import _c
from ._assembler import assemble, link
from ._binaries import Argument, CodeObject, Kernel, KernelInfo, code_objects, disassemble, info, kernels
from ._checker import Finding, check
from ._diagnostics import Diagnostic, Error, InputWarning
from ._instructions import Instruction, Operand, decode, encode
from ._reference import (
    FeatureInfo,
    Form,
    FormModifier,
    FormOperand,
    InstructionInfo,
    OtherName,
    ProcessorInfo,
    features,
    isa,
    processors,
)
from ._target import Target

__version__: str = _c.version().decode()

__all__ = [
    "Argument",
    "CodeObject",
    "Diagnostic",
    "Error",
    "FeatureInfo",
    "Finding",
    "Form",
    "FormModifier",
    "FormOperand",
    "InputWarning",
    "Instruction",
    "InstructionInfo",
    "Kernel",
    "KernelInfo",
    "Operand",
    "OtherName",
    "ProcessorInfo",
    "Target",
    "assemble",
    "check",
    "code_objects",
    "decode",
    "disassemble",
    "encode",
    "features",
    "info",
    "isa",
    "kernels",
    "link",
    "processors",
]
