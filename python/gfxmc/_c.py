"""The C library's types and functions, under their own names less the prefix. The headers say what they mean."""

import os
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_int,
    c_int64,
    c_size_t,
    c_uint,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
    py_object,
)
from typing import Any

MAX_SIZE, MAX_TEXT, MAX_OPERANDS, MAX_MESSAGE, MAX_DIAGNOSTIC = 20, 1024, 32, 512, 8192
OK, FAILED, NO_MEMORY, STOPPED = range(4)
TRUNCATED = -2
OFF, ON = 2, 3
READ, WRITE, IMPLICIT, NEG, ABS, SEXT, LOW_HALF, HIGH_HALF = (1 << bit for bit in range(8))
CODE_OBJECT, OBJECT, RAW_CODE = range(3)
INPUT_ANY, INPUT_RAW = range(2)
BUILD_ID_NONE, BUILD_ID_SHA1 = 0, 3
ISA_INSTRUCTIONS, ISA_PROCESSORS, ISA_FEATURES = 1, 3, 4

# The names of each enumeration's values, in order.
SEVERITIES = ("error", "warning", "note")
FLOWS = ("next", "branch", "jump", "call", "end")
OPERAND_KINDS = ("sgpr", "vgpr", "agpr", "special", "constant", "literal", "immediate", "modifier", "absent")

Strings = POINTER(c_char_p)


def fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


class Error(Structure):
    _fields_ = fields(offset=c_size_t, message=c_char * MAX_MESSAGE)


class Processor(Structure):
    _fields_ = fields(
        name=c_char * 16, major=c_uint8, minor=c_uint8, stepping=c_uint8, elf_machine=c_uint8, generic_version=c_uint8
    )


class Target(Structure):
    _fields_ = fields(
        processor=POINTER(Processor), xnack=c_uint8, sramecc=c_uint8, wave_size=c_uint8, internal=c_uint64 * 12
    )


class Instruction(Structure):
    _fields_ = fields(words=c_uint32 * (MAX_SIZE // 4), form=c_uint16, size=c_uint8, spelling=c_uint8)


class PrintOptions(Structure):
    _fields_ = fields(symbol=c_char_p, symbol_size=c_size_t, exact=c_bool, vgpr_msb=c_uint8)


class Operand(Structure):
    _fields_ = fields(name=c_char_p, value=c_int64, kind=c_uint8, count=c_uint8, flags=c_uint8, role=c_uint8)


class Diagnostic(Structure):
    _fields_ = fields(
        severity=c_int,
        message=c_char_p,
        file=c_char_p,
        line=c_size_t,
        column=c_size_t,
        source_line=c_void_p,
        source_line_size=c_size_t,
    )


class Input(Structure):
    _fields_ = fields(name=c_char_p, data=c_char_p, size=c_size_t)


class Bytes(Structure):
    _fields_ = fields(data=c_void_p, size=c_size_t)


class Text(Structure):
    _fields_ = fields(data=c_void_p, size=c_size_t, capacity=c_size_t, out_of_memory=c_bool)


Report = CFUNCTYPE(None, py_object, POINTER(Diagnostic))
Write = CFUNCTYPE(c_bool, py_object, c_void_p, c_size_t)
Open = CFUNCTYPE(c_bool, py_object, c_char_p, c_char_p, POINTER(Input))
Visit = CFUNCTYPE(c_bool, py_object, c_void_p)


class Reporter(Structure):
    _fields_ = fields(report=Report, context=c_void_p)


class Writer(Structure):
    _fields_ = fields(write=Write, context=c_void_p)


class Includer(Structure):
    _fields_ = fields(open=Open, context=c_void_p)


class Definition(Structure):
    _fields_ = fields(name=c_char_p, value=c_int64)


class LinkOptions(Structure):
    _fields_ = fields(
        no_undefined=c_bool,
        symbolic=c_bool,
        gc_sections=c_bool,
        strip_debug=c_bool,
        strip_all=c_bool,
        whole_archive=POINTER(c_bool),
        soname=c_char_p,
        build_id=c_int,
        build_id_bytes=c_void_p,
        build_id_size=c_size_t,
    )


class AssembleOptions(Structure):
    _fields_ = fields(
        output=c_int,
        target=POINTER(Target),
        features=Strings,
        triple=c_char_p,
        code_object_version=c_uint,
        definitions=POINTER(Definition),
        definition_count=c_size_t,
        includer=Includer,
        reporter=Reporter,
        padded=c_bool,
        no_warnings=c_bool,
        fatal_warnings=c_bool,
        show_encoding=c_bool,
        debug=c_bool,
        dwarf_version=c_uint,
        directory=c_char_p,
        producer=c_char_p,
        link=POINTER(LinkOptions),
        messages=Writer,
        progress=c_void_p,
        context=c_void_p,
    )


class CodeObject(Structure):
    _fields_ = fields(
        file=Input,
        member=c_char_p,
        bundle_id=c_char_p,
        target_id=c_char_p,
        bundle=c_size_t,
        index=c_size_t,
        is_linked=c_bool,
        is_whole_file=c_bool,
    )


class WalkOptions(Structure):
    _fields_ = fields(processor=c_char_p, threads=c_uint, progress=c_void_p, context=c_void_p)


class Code(Structure):
    _fields_ = fields(target=Target, bytes=c_void_p, size=c_size_t, address=c_uint64)


class Kernel(Structure):
    _fields_ = fields(name=c_char_p, code=Code, descriptor=c_void_p, descriptor_size=c_size_t)


class DisassembleOptions(Structure):
    _fields_ = fields(
        input=c_int,
        walk=WalkOptions,
        features=Strings,
        kernel=c_char_p,
        object=c_size_t,
        portable=c_bool,
        addresses=c_bool,
        bytes=c_bool,
        live=c_bool,
        graph=c_bool,
        colour=c_bool,
    )


class Argument(Structure):
    _fields_ = fields(
        name=c_char_p, type=c_char_p, kind=c_char_p, address_space=c_char_p, offset=c_uint64, size=c_uint64
    )


class KernelInfo(Structure):
    _fields_ = fields(
        name=c_char_p,
        demangled_name=c_char_p,
        vgprs=c_uint64,
        agprs=c_uint64,
        sgprs=c_uint64,
        lds=c_uint64,
        scratch=c_uint64,
        vgpr_spills=c_uint64,
        sgpr_spills=c_uint64,
        code_size=c_uint64,
        kernarg_size=c_uint64,
        workgroup_size=c_uint64,
        wave_size=c_uint,
        occupancy=c_uint,
        max_occupancy=c_uint,
        limited_by=c_char_p,
        has_metadata=c_bool,
        has_dynamic_stack=c_bool,
        arguments=POINTER(Argument),
        argument_count=c_size_t,
    )


class Finding(Structure):
    _fields_ = fields(
        rule=c_char_p,
        file=c_char_p,
        kernel=c_char_p,
        offset=c_uint64,
        fix=c_char_p,
        diagnostics=POINTER(Diagnostic),
        diagnostic_count=c_size_t,
    )


class CheckOptions(Structure):
    _fields_ = fields(
        walk=WalkOptions,
        source=POINTER(AssembleOptions),
        kernel=c_char_p,
        allowed=Strings,
        visit=Visit,
        context=c_void_p,
        json=Writer,
    )


class IsaQuery(Structure):
    _fields_ = fields(
        topic=c_int, names=Strings, name_count=c_size_t, target=POINTER(Target), without=POINTER(Target), json=c_bool
    )


_library = CDLL(os.path.join(os.path.dirname(__file__), "libgfxmc.so"))


def function(name: str, result: Any, *parameters: Any) -> Any:
    """A structure among the parameters stands for a pointer to it."""
    found = _library[f"gfxmc_{name}"]
    found.restype = result
    found.argtypes = [POINTER(type_) if issubclass(type_, Structure) else type_ for type_ in parameters]
    return found


version = function("version", c_char_p)
target_init = function("target_init", c_bool, Target, c_char_p, Error)
target_apply = function("target_apply", c_bool, Target, c_char_p, Error)
target_has = function("target_has", c_bool, Target, c_char_p)
next_instruction = function("next_instruction", c_int, Code, Instruction)
parse = function("parse", c_bool, Target, c_char_p, Instruction, Error)
encode = function("encode", c_size_t, Instruction, c_char_p)
print_ = function("print", c_size_t, Target, Instruction, PrintOptions, c_char_p)
mnemonic = function("mnemonic", c_char_p, Instruction)
control_flow = function("control_flow", c_int, Instruction)
branch_target = function("branch_target", c_bool, Instruction, c_uint64, POINTER(c_uint64))
operands = function("operands", c_size_t, Target, Instruction, Operand)
format_diagnostic = function("format_diagnostic", c_size_t, Diagnostic, c_bool, c_char_p)
bytes_free = function("bytes_free", None, Bytes)
text_writer = function("text_writer", Writer, Text)
text_free = function("text_free", None, Text)
assemble = function("assemble", c_int, Input, AssembleOptions, Bytes)
link = function("link", c_int, Input, c_size_t, LinkOptions, Reporter, Bytes)
disassemble = function("disassemble", c_int, Input, DisassembleOptions, Writer, Reporter)
each_code_object = function("each_code_object", c_int, Input, WalkOptions, Visit, py_object, Reporter)
each_kernel = function("each_kernel", c_int, Input, Visit, py_object, Reporter)
each_kernel_info = function("each_kernel_info", c_int, Input, Visit, py_object, Reporter)
check = function("check", c_int, Input, CheckOptions, Reporter)
isa = function("isa", c_int, IsaQuery, Writer, Reporter)
isa_has = function("isa_has", c_bool, Target, c_char_p)
