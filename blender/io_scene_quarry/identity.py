"""Lasting IDs.

A data block's ID is the name that it had when it was first seen, kept in a custom property. So a file that was saved
without the add-on has the same IDs on every machine, and an asset's name in a project never changes.
"""

from collections.abc import Iterable
from typing import Any

import bpy

from .names import nfc

PROPERTY = "quarry_id"
_HOLDER = "quarry_id_holder"  # the name of the block whose ID it is, where the two differ

# The data blocks whose IDs must differ from each other's.
_POOLS = (
    ("objects",), ("meshes", "curves", "metaballs"), ("materials",), ("images",), ("cameras",), ("lights",),
    ("actions",), ("collections",),
)  # fmt: skip

# Duplicating a block copies its properties. This tells the original from the copy, however either is renamed.
# Bones, which move in memory, and what was copied without the add-on, have only the holder's name to go by.
_known: dict[int, str] = {}  # by address


def assign() -> dict[Any, str]:
    """Return the ID of every data block and bone, and give the property to those that need it."""
    pools: list[Iterable[Any]] = [[block for kind in kinds for block in getattr(bpy.data, kind)] for kinds in _POOLS]
    ids = {block: lasting for pool in pools for block, lasting in _assign(pool).items()}
    _known.clear()
    _known.update((block.as_pointer(), lasting) for block, lasting in ids.items())
    for armature in bpy.data.armatures:
        ids.update(_assign(armature.bones))
    return ids


def forget() -> None:
    """Call this once another file has been loaded."""
    _known.clear()


def renew(block: Any) -> None:
    """Have a block take its present name as its ID, which breaks the references to it."""
    block.pop(PROPERTY, None)
    assign()


def _assign(blocks: Iterable[Any]) -> dict[Any, str]:
    claims: dict[str, list[Any]] = {}
    new = []
    for block in blocks:
        claim, library = block.get(PROPERTY), block.id_data.library
        claim = nfc(claim) if isinstance(claim, str) else ""
        if library:
            claim = nfc(claim or block.name) if block != block.id_data else nfc(f"{library.name}/{claim or block.name}")
        if claim:
            claims.setdefault(claim, []).append(block)
        else:
            new.append(block)

    ids = {}
    for claim, claimants in claims.items():
        if len(claimants) > 1:
            claimants.sort(key=lambda block: _doubts(block, claim))
            new += claimants[1:]
        ids[claimants[0]] = claim
    for block in new:
        lasting = name = nfc(block.name)
        number = 1
        while lasting in claims:
            number += 1
            lasting = f"{name}.{number}"
        ids[block], claims[lasting] = lasting, [block]
    for block, lasting in ids.items():
        if not block.id_data.library:
            _store(block, PROPERTY, lasting)
            _store(block, _HOLDER, None if block.name == lasting else block.name)
    return ids


def _doubts(block: Any, claim: str) -> tuple[bool, bool, str]:
    """Rank a block among those that have one ID, the original first."""
    return _known.get(block.as_pointer()) != claim, block.name != block.get(_HOLDER, claim), block.name


def _store(block: Any, key: str, value: str | None) -> None:
    if block.get(key) == value:
        return
    if value is None:
        del block[key]
    else:
        block[key] = value
        if block.id_data.override_library:  # or the library's value would be back when the file is opened
            block.property_overridable_library_set(f'["{key}"]', True)
