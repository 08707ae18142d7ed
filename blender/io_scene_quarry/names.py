"""Quarry's rules for names, IDs and node keys."""

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_PATH_SPACE = bytes.fromhex("71756172727950008000706174687300")
_LABELLED = re.compile(r"(.*?\.[^/\\]*?)#([a-z-]+/.*)", re.DOTALL)


class Dep(NamedTuple):
    """An asset, as others refer to it."""

    id: bytes
    name: str

    def part(self, label: str) -> "Dep":
        """Return the part of this file that has a label such as "mesh/Top"."""
        label = nfc(label)
        return Dep(_derive(self.id, label), f"{self.name}#{label}")


GAP = Dep(bytes(16), "")


def named(path: str) -> Dep:
    """Return the file at a root-relative path, unless a sidecar pins it to another ID."""
    return Dep(_derive(_PATH_SPACE, fold_path(path)), clean(path))


def split(name: str) -> tuple[str, str]:
    """Cut a name into its file and its label, which may be empty."""
    match = _LABELLED.fullmatch(name)
    return (match[1], match[2]) if match else (name, "")


def fold(name: str) -> str:
    """Return the form in which names are compared."""
    path, label = split(name)
    return f"{fold_path(path)}#{label}" if label else fold_path(path)


def fold_path(path: str) -> str:
    return nfc(clean(path).casefold())


def clean(path: str) -> str:
    return nfc(posixpath.normpath(path.replace("\\", "/")))


def nfc(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", utf8(text).decode())


def utf8(text: str) -> bytes:
    """Encode text. A name from an old file may hold bytes that are not UTF-8."""
    return text.encode(errors="replace")


def keys_of(labels: Sequence[str]) -> np.ndarray:
    """Return the key of each label: its 64-bit FNV-1a hash."""
    padded = np.array([utf8(label) for label in labels], dtype=bytes)
    keys = np.full(len(labels), 0xCBF29CE484222325, np.uint64)
    for column in padded.view(np.uint8).reshape(len(labels), padded.itemsize).T:
        keys = np.where(column != 0, (keys ^ column) * np.uint64(0x100000001B3), keys)
    return np.maximum(keys, np.uint64(1))


def _derive(space: bytes, label: str) -> bytes:
    """Return a version 5 UUID, several times as fast as module uuid does."""
    digest = bytearray(hashlib.sha1(space + utf8(label)).digest()[:16])
    digest[6], digest[8] = digest[6] & 0x0F | 0x50, digest[8] & 0x3F | 0x80
    return bytes(digest)
