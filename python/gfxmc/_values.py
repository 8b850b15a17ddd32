"""Python's strings and files as the C library takes them, and back."""

import os
from collections.abc import Iterable
from ctypes import Array, c_char_p
from typing import overload

from . import _c

Data = bytes | bytearray | memoryview | os.PathLike[str]
"""A file's contents, or its path."""


def to_c(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a null character")
    return text.encode("utf-8", "surrogateescape")


def optional_to_c(text: str | None) -> bytes | None:
    return None if text is None else to_c(text)


@overload
def from_c(text: bytes) -> str: ...
@overload
def from_c(text: None) -> None: ...
def from_c(text: bytes | None) -> str | None:
    """Bytes that are not UTF-8 survive the way back."""
    return None if text is None else text.decode("utf-8", "surrogateescape")


def string_list(texts: str | Iterable[str]) -> "Array[c_char_p]":
    """It ends with NULL."""
    items = [to_c(text) for text in ([texts] if isinstance(texts, str) else texts)]
    return (c_char_p * (len(items) + 1))(*items)


def contents(data: str | Data) -> bytes:
    """What can change is copied, since other threads run during a call."""
    if isinstance(data, str):
        return data.encode("utf-8", "surrogateescape")
    if isinstance(data, bytes):
        return data
    if isinstance(data, os.PathLike):
        with open(data, "rb") as file:
            return file.read()
    return memoryview(data).tobytes()


def as_input(data: str | Data, name: str) -> _c.Input:
    """`name` is for messages, unless `data` is a path."""
    held = contents(data)
    return _c.Input(os.fsencode(data) if isinstance(data, os.PathLike) else to_c(name), held, len(held))


def binary_input(data: Data, name: str = "<binary>") -> _c.Input:
    if isinstance(data, str):
        raise TypeError("a binary is bytes or a pathlib.Path, not a str")
    return as_input(data, name)
