"""Custom properties: the artist's, and those that speak to the exporter."""

import re
import struct
from collections.abc import Iterator, Mapping
from typing import Any

from .names import utf8

ASSET, SCRIPTS, TAGS = "quarry_asset", "quarry_scripts", "quarry_tags"

_LEFT_BEHIND = ("cycles", "cycles_curves", "cycles_visibility", "_RNA_UI")  # by what no longer declares them

_BOOL, _INT, _FLOAT, _TEXT, _FLOATS = range(1, 6)


def text(block: Any, key: str) -> str:
    """Return a field, which a script may have set to a list."""
    value = block.get(key, "")
    return (", ".join(map(str, value)) if isinstance(value, list) else str(value)).strip()


def words(block: Any, key: str) -> list[str]:
    """Return the distinct items of a list with commas between."""
    listed = text(block, key)
    return list(dict.fromkeys(filter(None, re.split(r"\s*,\s*", listed)))) if listed else []


def props(*blocks: Any) -> bytes:
    """Return the artist's properties in stored form. Of two with one name, the later block's is kept."""
    values = {key: value for block in blocks for key, value in block.items() if not _is_setting(block, key)}
    return encode(values) if values else b""


def _is_setting(block: Any, key: str) -> bool:
    """Say whether an add-on owns a property. One that is only named like Blender's own, as "color" is, has no owner."""
    if key.startswith("quarry_") or key in _LEFT_BEHIND:
        return True
    declared = block.bl_rna.properties.get(key)
    return bool(declared and declared.is_runtime)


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
