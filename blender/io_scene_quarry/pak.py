"""The pak writer. docs/pak.md describes the format."""

import contextlib
import os
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from .draft import NO_SPAN, TYPE_VERSION, Blob, Draft, Part, Span, hash_fields
from .names import Dep, fold, utf8

MAGIC = b"\x89QPAK\r\n\x1a"
_VERSION = 1
_HEADER_SIZE = 128
_HEADER = struct.Struct("<8sIIQQ6I8x16s40xI")  # up to its own CRC
_TYPE = struct.Struct("<4I")
_ENTRY = struct.Struct("<16s16s14II4x")
_DEPENDENCY = struct.Struct("<16s2I")
_PART = struct.Struct("<3Q16sI4x")
_PART_ALIGN, _PAGE_ALIGN, _PAGE_ALIGN_ABOVE = 64, 4096, 64 << 10


def save(path: Path, drafts: Iterable[Draft], main: Dep) -> None:
    """Write a pak beside path, sync it and rename it. If anything fails, whatever is at path stays as it was."""
    path = path.resolve()  # through a link
    temporary = path.with_name(f".{path.name}.{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb", buffering=1 << 18) as file:
            write(file, drafts, main)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise


def write(file: BinaryIO, drafts: Iterable[Draft], main: Dep) -> None:
    """Write a pak to a new, seekable file. It has a main asset if that is among the drafts."""
    writer = _Writer(file)
    for draft in drafts:
        writer.add(draft)
    writer.close(main)


class _Writer:
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.size = file, file.write(bytes(_HEADER_SIZE))
        self.index = Blob()
        self.texts: dict[str, Span] = {"": NO_SPAN}
        self.parts: dict[bytes, bytes] = {}  # by hash
        self.types: dict[bytes, int] = {}
        self.entries: list[tuple[Dep, bytes, bytes, bytes]] = []  # each with its hash, folded name and stored form

    def add(self, draft: Draft) -> None:
        index, folded = self.index, fold(draft.dep.name)
        parts = [self.parts.get(part.hash) or self.store(part) for part in draft.parts]
        deps = [_DEPENDENCY.pack(dep.id, *self.text(dep.name)) for dep in draft.deps]
        stored_type = _TYPE.pack(*self.text(draft.type), TYPE_VERSION, len(draft.record))
        entry = _ENTRY.pack(
            draft.dep.id, draft.hash, *self.text(draft.dep.name), *self.text(folded),
            *index.data(draft.record), *index.data(draft.tables), *index.data(draft.props),
            *index.items(deps), *index.items(parts), self.types.setdefault(stored_type, len(self.types)),
        )  # fmt: skip
        self.entries.append((draft.dep, draft.hash, utf8(folded), entry))

    def text(self, text: str) -> Span:
        if text not in self.texts:
            self.texts[text] = self.index.text(text)
        return self.texts[text]

    def store(self, part: Part) -> bytes:
        size = len(part.data)
        offset = self.append(part.data, _PAGE_ALIGN if size >= _PAGE_ALIGN_ABOVE else _PART_ALIGN)
        self.parts[part.hash] = _PART.pack(offset, size, size, part.hash, part.crc)
        return self.parts[part.hash]

    def append(self, data: memoryview, align: int) -> int:
        offset = self.size + self.file.write(bytes(-self.size % align))
        self.size = offset + self.file.write(data)
        return offset

    def close(self, main: Dep) -> None:
        deps, hashes, folded, entries = zip(*sorted(self.entries), strict=True)
        by_name = [i.to_bytes(4, "little") for i in sorted(range(len(folded)), key=folded.__getitem__)]
        spans = (*self.index.items(list(self.types)), *self.index.items(entries), *self.index.items(by_name))
        start = self.append(memoryview(self.index), _PART_ALIGN)
        fields = [b""]  # nothing is removed
        for dep, content in zip(deps, hashes, strict=True):
            fields += dep.id, utf8(dep.name), content
        position = deps.index(main) + 1 if main in deps else 0
        header = _HEADER.pack(
            MAGIC, _VERSION, position, self.size, start, *spans, hash_fields(fields), zlib.crc32(self.index)
        )
        self.file.seek(0)
        self.file.write(header + zlib.crc32(header).to_bytes(4, "little"))
