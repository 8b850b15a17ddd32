"""Looking up instructions, processors and features. The fields are those of `gfxmc isa --json`."""

from typing import Any, NamedTuple, get_args, get_origin

from . import _c
from ._call import Call
from ._target import Target, as_target
from ._values import string_list


class FormOperand(NamedTuple):
    name: str
    takes: str
    required: bool
    read: bool
    written: bool


class FormModifier(NamedTuple):
    name: str
    takes: str
    required: bool


class Form(NamedTuple):
    """One instruction in one encoding, in one generation."""

    name: str
    syntax: str
    generation: str
    format: str
    opcode: int
    size: int
    needs: list[str]
    not_with: list[str]
    processors: list[str]
    operands: list[FormOperand]
    modifiers: list[FormModifier]


class OtherName(NamedTuple):
    name: str
    processors: list[str]


class InstructionInfo(NamedTuple):
    name: str
    processors: list[str]
    needs: list[str]
    other_names: list[OtherName]
    traits: list[str]
    also_reads: list[str]
    also_writes: list[str]
    forms: list[Form]


class ProcessorInfo(NamedTuple):
    name: str
    other_names: list[str]
    generation: str
    version: str
    elf_machine: int
    wave_size: int
    features: list[str]
    properties: dict[str, int]


class FeatureInfo(NamedTuple):
    name: str
    kind: str
    meaning: str
    processors: list[str]
    instructions: list[str]


def _typed(type_: Any, value: Any) -> Any:
    if get_origin(type_) is list:
        return [_typed(get_args(type_)[0], item) for item in value]
    if hasattr(type_, "_fields"):
        return type_(*(_typed(field, value[name]) for name, field in type_.__annotations__.items()))
    return value


def _look_up(
    topic: int, entry: type, names: tuple[str, ...], target: str | Target | None, without: str | Target | None
) -> list[Any]:
    import json  # slow to import, and seldom needed

    having, lacking = (None if given is None else as_target(given)._pointer for given in (target, without))
    query = _c.IsaQuery(topic, string_list(names), len(names), having, lacking, json=True)
    (entries,) = json.loads(Call().take_text(_c.isa, query)).values()
    return [_typed(entry, value) for value in entries]


def isa(*names: str, target: str | Target | None = None, without: str | Target | None = None) -> list[InstructionInfo]:
    """The instructions with these names or shell patterns, or all; only those that `target` has and `without` lacks."""
    return _look_up(_c.ISA_INSTRUCTIONS, InstructionInfo, names, target, without)


def processors(*names: str) -> list[ProcessorInfo]:
    """The processors with these names or shell patterns, or all."""
    return _look_up(_c.ISA_PROCESSORS, ProcessorInfo, names, None, None)


def features(*names: str) -> list[FeatureInfo]:
    """The features with these names or shell patterns, or all."""
    return _look_up(_c.ISA_FEATURES, FeatureInfo, names, None, None)
