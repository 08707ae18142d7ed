"""An asset on its way to a pak."""

import hashlib
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .names import Dep, utf8

Span = tuple[int, int]
NO_SPAN = (0, 0)
TYPE_VERSION = 0  # of every built-in type

_u64 = struct.Struct("<Q").pack


class Blob(bytearray):
    """Arrays that spans address."""

    def add(self, data: bytes, count: int) -> Span:
        if count == 0:
            return NO_SPAN
        self += bytes(-len(self) % 8)
        offset = len(self)
        self += data
        return offset, count

    def items(self, items: Sequence[bytes]) -> Span:
        return self.add(b"".join(items), len(items))

    def array(self, array: np.ndarray) -> Span:
        return self.add(array.tobytes(), len(array))

    def data(self, data: bytes) -> Span:
        return self.add(data, len(data))

    def text(self, text: str) -> Span:
        return self.data(utf8(text))


class Refs(dict[Dep, int]):
    """A dependency list in the making. Looking an asset up lists it, and gives its position from 1."""

    def __missing__(self, dep: Dep) -> int:
        position = self[dep] = len(self) + 1
        return position


class Part:
    """Bulk data, which must not change afterwards."""

    __slots__ = ("crc", "data", "hash")

    def __init__(self, data: np.ndarray | Blob) -> None:
        self.data = memoryview(data) if isinstance(data, Blob) else np.ascontiguousarray(data).ravel().data.cast("B")
        self.hash = hashlib.sha256(self.data).digest()[:16]
        self.crc = zlib.crc32(self.data)


@dataclass
class Draft:
    dep: Dep
    type: str
    record: bytes
    tables: bytes = b""
    parts: Sequence[Part] = ()
    deps: Sequence[Dep] = ()
    props: bytes = b""

    @cached_property
    def hash(self) -> bytes:
        """Identify the content, whatever its name."""
        version = TYPE_VERSION.to_bytes(4, "little")
        deps, parts = b"".join([dep.id for dep in self.deps]), b"".join([part.hash for part in self.parts])
        return hash_fields([utf8(self.type), version, self.record, self.tables, self.props, deps, parts])


def hash_fields(fields: Sequence[bytes]) -> bytes:
    return hashlib.sha256(b"".join([_u64(len(field)) + field for field in fields])).digest()[:16]
