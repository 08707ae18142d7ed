"""Reads and checks a pak, by the layout in docs/pak.md, and prints its contents as JSON."""

import hashlib
import json
import struct
import sys
import unicodedata
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BLOCK = 256 << 10


def expect(ok: bool, what: str) -> None:
    if not ok:
        sys.exit(f"wrong {what}")


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def digest_fields(*fields: bytes) -> bytes:
    return digest(b"".join(struct.pack("<Q", len(field)) + field for field in fields))


def lz4_block(block: bytes) -> bytes:
    source, out = iter(block), bytearray()

    def length(nibble: int) -> int:
        more = nibble == 15
        while more:
            byte = next(source)
            nibble, more = nibble + byte, byte == 255
        return nibble

    for token in source:
        out.extend(next(source) for _ in range(length(token >> 4)))
        if (low := next(source, None)) is None:
            break
        distance = low | next(source) << 8
        for _ in range(4 + length(token & 15)):
            out.append(out[-distance])
    return bytes(out)


def properties(data: bytes) -> Iterator[tuple[str, Any]]:
    while data:
        kind, name_size, size = struct.unpack_from("<BII", data)
        name, value, data = data[9:][:name_size], data[9 + name_size :][:size], data[9 + name_size + size :]
        if kind == 4:
            yield name.decode(), value.decode()
        elif kind == 5:
            yield name.decode(), struct.unpack(f"<{size // 8}d", value)
        else:
            yield name.decode(), struct.unpack({1: "<?", 2: "<q", 3: "<d"}[kind], value)[0]


class Pak:
    def __init__(self, data: bytes) -> None:
        self.data = data
        magic, version, self.main, size, start = struct.unpack_from("<8sIIQQ", data)
        expect((magic, version, size, start % 64) == (b"\x89QPAK\r\n\x1a", 1, len(data), 0), "header")
        self.index = data[start:]
        expect(data[104:128] == struct.pack("<16xII", zlib.crc32(self.index), zlib.crc32(data[:124])), "CRC")
        self.unread = bytearray(data)  # all that is read is zeroed here, which leaves the padding
        self.unread[:128] = bytes(128)
        self.start = start

    def span(self, span: bytes, size: int = 1) -> bytes:
        offset, count = struct.unpack("<II", span)
        items = self.index[offset : offset + count * size]
        expect(offset % 8 == 0 and len(items) == count * size, "span")
        self.unread[self.start + offset : self.start + offset + len(items)] = bytes(len(items))
        return items

    def items(self, span: bytes, layout: str) -> list[tuple[Any, ...]]:
        return list(struct.iter_unpack(layout, self.span(span, struct.calcsize(layout))))

    def part(self, offset: int, stored_size: int, size: int, part_hash: bytes, crc: int, codec: int) -> bytes:
        data = stored = self.data[offset : offset + stored_size]
        self.unread[offset : offset + stored_size] = bytes(stored_size)
        expect(offset % (4096 if codec == 0 and size >= 64 << 10 else 64) == 0, "alignment")
        expect(zlib.crc32(stored) == crc, "part CRC")
        if codec == 1:
            count = -(-size // BLOCK)
            ends, data = struct.unpack_from(f"<{count}Q", stored), b""
            for start, end in zip((8 * count, *ends), ends, strict=False):
                block = stored[start:end]
                data += block if len(block) == min(BLOCK, size - len(data)) else lz4_block(block)
        expect(len(data) == size and digest(data) == part_hash, "part hash")
        return data

    def read(self) -> dict[str, Any]:
        header = self.data
        types, entries = self.items(header[32:40], "<8sII"), self.items(header[40:48], "<16s16s8s8s8s8s8s8s8sI4x")
        removed = self.span(header[56:64], 16)
        assets, fields, folded = [], [removed], []
        for asset_id, asset_hash, *spans, type_at in entries:
            name, fold, record, tables, props = map(self.span, spans[:5])
            deps, parts = self.items(spans[5], "<16s8s"), self.items(spans[6], "<QQQ16sII")
            type_text, version, record_size = types[type_at]
            type_name = self.span(type_text)
            expect(len(record) == record_size and not any(record[:8]), "record")
            content = type_name, struct.pack("<I", version), record, tables, props
            expect(
                asset_hash == digest_fields(*content, b"".join(d[0] for d in deps), b"".join(p[3] for p in parts)),
                "asset hash",
            )
            path, mark, label = name.decode().partition("#")
            expect(fold.decode() == unicodedata.normalize("NFC", path.casefold() + mark + label), "folded name")
            fields += asset_id, name, asset_hash
            folded.append(fold)
            assets.append(
                {
                    "id": str(uuid.UUID(bytes=asset_id)),
                    "name": name.decode(),
                    "type": type_name.decode(),
                    "record": record.hex(),
                    "tables": tables.hex(),
                    "props": dict(properties(props)),
                    "deps": [[str(uuid.UUID(bytes=dep)), self.span(text).decode()] for dep, text in deps],
                    "parts": [hashlib.sha256(self.part(*part)).hexdigest() for part in parts],
                }
            )
        expect(entries == sorted(entries), "order of IDs")
        expect([folded[i] for (i,) in self.items(header[48:56], "<I")] == sorted(folded), "order of names")
        expect(header[64:80] == digest_fields(*fields), "pak hash")
        base = [header[80:96].hex(), self.span(header[96:104]).decode()]
        expect(not any(self.unread), "padding")
        return {
            "main": assets[self.main - 1]["name"] if self.main else None,
            "base": base,
            "removed": removed.hex(),
            "assets": {a["name"]: a for a in assets},
        }


if __name__ == "__main__":
    json.dump(Pak(Path(sys.argv[1]).read_bytes()).read(), sys.stdout)
