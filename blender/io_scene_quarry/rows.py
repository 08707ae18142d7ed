"""The columns of a Scene asset."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from . import records
from .draft import Blob, Draft, Part, Refs
from .names import Dep, keys_of, utf8
from .records import NodeFlags, NodeKind
from .space import REST, Split

ROOT = 0

_F32 = struct.Struct("<f")


class Attachment(NamedTuple):
    asset: Dep
    skin: Dep | None = None
    materials: Sequence[tuple[int, Dep]] = ()  # for submeshes, counted from 0
    weights: Sequence[float] = ()  # of the morphs


@dataclass(kw_only=True)
class SceneDraft(Draft):
    """A scene, with the columns by which the live link tells a move from any other change."""

    parents: np.ndarray
    keys: np.ndarray
    locals: np.ndarray
    locals_at: int  # in the part

    @cached_property
    def row_of(self) -> dict[int, int]:
        return {key: row for row, key in enumerate(self.keys.tolist())}

    @cached_property
    def structure(self) -> bytes:
        """Identify all but the locals."""
        rest = Blob(self.parts[0].data)
        del rest[self.locals_at : self.locals_at + self.locals.nbytes]
        return replace(self, parts=[Part(rest)]).hash


def shear_label(label: str) -> str:
    """Return the label of the unnamed row above a sheared node."""
    return label + "\nshear"


class Rows:
    """A scene in the making. What a row has must be added before the next row is."""

    def __init__(self) -> None:
        self._rows = [(ROOT, "", b"", REST, NodeKind.TRANSFORM, 0)]
        self._attachments: list[bytes] = []
        self._details: list[bytes] = []
        self._data, self._refs = Blob(), Refs()

    def add(self, parent: int, label: str, name: str = "", local: np.ndarray = REST, hidden: bool = False) -> int:
        """Add a transform, whose key follows from its label, and return its row."""
        self._rows.append((parent, label, utf8(name), local, NodeKind.TRANSFORM, NodeFlags.HIDDEN if hidden else 0))
        return len(self._rows) - 1

    def add_split(self, parent: int, label: str, name: str, split: Split, i: int, hidden: bool = False) -> int:
        """Add a transform for one matrix of a split, below another if it is sheared."""
        if split.sheared[i]:
            return self.add(
                self.add(parent, shear_label(label), "", split.outer[i]), label, name, split.inner[i], hidden
            )
        return self.add(parent, label, name, split.outer[i], hidden)

    def add_prefab(self, parent: int, label: str, scene: Dep, subtree: str) -> None:
        self._details.append(records.DETAILS.pack(row=len(self._rows), prefab=self._refs[scene]))
        self._rows.append((parent, label, utf8(subtree), REST, NodeKind.PREFAB, 0))

    def attach(self, row: int, attachment: Attachment) -> None:
        asset, skin, materials, weights = attachment
        overrides = [records.OVERRIDE.pack(submesh=i + 1, material=self._refs[dep]) for i, dep in materials]
        self._attachments.append(
            records.ATTACHMENT.pack(
                row=row, asset=self._refs[asset], skin=self._refs[skin] if skin else 0,
                materials=self._data.items(overrides), weights=self._data.items(list(map(_F32.pack, weights))),
            )
        )  # fmt: skip

    def describe(self, row: int, tags: Sequence[str], props: bytes) -> None:
        if tags or props:
            texts = self._data.items([struct.pack("<2I", *self._data.text(tag)) for tag in tags])
            self._details.append(records.DETAILS.pack(row=row, tags=texts, props=self._data.data(props)))

    def draft(self, dep: Dep, clips: Sequence[tuple[str, Dep]], props: bytes) -> SceneDraft:
        data = self._data
        parents, labels, names, transforms, kinds, flags = zip(*self._rows, strict=True)
        keys = keys_of(labels)
        keys[ROOT] = 0
        above, placed = np.array(parents, np.uint32), np.array(transforms, np.float32)
        locals_span = data.array(placed)
        stored_clips = [records.CLIP.pack(name=data.text(name), animation=self._refs[clip]) for name, clip in clips]
        record = records.SCENE.pack(
            rows=len(parents),
            data=1,
            parents=data.array(above),
            locals=locals_span,
            keys=data.array(keys),
            kinds=data.data(bytes(kinds)),
            flags=data.array(np.array(flags, np.uint16)),
            name_ends=data.array(np.array(list(accumulate(map(len, names))), np.uint32)),
            names=data.data(b"".join(names)),
            attachments=data.items(self._attachments),
            details=data.items(self._details),
            clips=data.items(stored_clips),
        )
        return SceneDraft(
            dep, "Scene", record, parts=[Part(data)], deps=list(self._refs), props=props,
            parents=above, keys=keys, locals=placed, locals_at=locals_span[0],
        )  # fmt: skip
