"""Custom properties: the artist's, and those that speak to the exporter."""

import re
import struct
from collections.abc import Iterator, Mapping
from typing import Any

from .names import utf8

ASSET, SCRIPTS, TAGS = "quarry_asset", "quarry_scripts", "quarry_tags"

_BOOL, _INT, _FLOAT, _TEXT, _FLOATS = range(1, 6)


def text(block: Any, key: str) -> str:
    return str(block.get(key, "")).strip()


def words(block: Any, key: str) -> list[str]:
    """Return the distinct items of a list with commas between."""
    listed = text(block, key)
    return list(dict.fromkeys(filter(None, re.split(r"\s*,\s*", listed)))) if listed else []


def props(block: Any) -> bytes:
    """Return a block's own properties in stored form, without those of Blender and its add-ons."""
    keys = [key for key in block.keys() if not key.startswith(("quarry_", "_"))]  # noqa: SIM118 - a block is no dict
    return encode({key: block[key] for key in keys if not _is_setting(block, key)}) if keys else b""


def _is_setting(block: Any, key: str) -> bool:
    """Cycles leaves its settings behind even where it no longer declares them."""
    return key in ("cycles", "cycles_curves", "cycles_visibility") or key in block.bl_rna.properties


def encode(values: Mapping[str, Any]) -> bytes:
    """Store values in order of name. Groups, and lists of anything but numbers, are flattened to dotted names."""
    flat = {utf8(name): leaf for key, value in values.items() for name, leaf in _flatten(key, value)}
    return b"".join(
        struct.pack("<BII", kind, len(name), len(data)) + name + data for name, (kind, data) in sorted(flat.items())
    )


def _flatten(name: str, value: Any) -> Iterator[tuple[str, tuple[int, bytes]]]:
    if hasattr(value, "to_list"):
        value = value.to_list()
    if isinstance(value, bool):
        yield name, (_BOOL, bytes([value]))
    elif isinstance(value, int):
        yield name, (_INT, struct.pack("<q", value))
    elif isinstance(value, float):
        yield name, (_FLOAT, struct.pack("<d", value))
    elif isinstance(value, str | bytes):
        yield name, (_TEXT, utf8(value if isinstance(value, str) else value.decode(errors="replace")))
    elif isinstance(value, list) and all(isinstance(item, int | float) for item in value):
        yield name, (_FLOATS, struct.pack(f"<{len(value)}d", *value))
    elif hasattr(value, "bl_rna"):  # a data block
        yield name, (_TEXT, utf8(value.name))
    elif value is not None:
        for key, item in enumerate(value) if isinstance(value, list) else value.items():
            yield from _flatten(f"{name}.{key}", item)
