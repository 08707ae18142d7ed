"""The client side of the live link's protocol. docs/live-link.md describes it."""

import hmac
import io
import json
import os
import socket
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import pak
from .draft import Draft
from .names import GAP

_VERSION = 1
_GREETING = b"QUARRYL1"
_WITHDRAW_ON_LEAVING = 1
_FRAME = struct.Struct("<4sI")
_LONGEST = 2 << 30
_MOVE = np.dtype([("key", "<u8"), ("local", "<f4", 10)])
_GREETING_SECONDS, _ANSWER_SECONDS = 2, 30  # for which Blender may stand still


class Refusal(Exception):
    """A batch that the hub did not take."""


class Address(NamedTuple):
    root: Path
    port: int
    secret: bytes


class Batch:
    """Changes that a game shows together."""

    def __init__(self) -> None:
        self.frames: list[tuple[bytes, bytes]] = []

    def push(self, drafts: Sequence[Draft]) -> None:
        if drafts:
            file = io.BytesIO()
            pak.write(file, drafts, GAP)
            if file.tell() > _LONGEST:
                raise Refusal("the changes come to over 2 GiB")
            self.frames.append((b"PUSH", file.getvalue()))

    def move(self, scene: bytes, keys: np.ndarray, transforms: np.ndarray) -> None:
        if len(keys):
            nodes = np.empty(len(keys), _MOVE)
            nodes["key"], nodes["local"] = keys, transforms
            self.frames.append((b"MOVE", scene + nodes.tobytes()))

    def drop(self, ids: Sequence[bytes]) -> None:
        if ids:
            self.frames.append((b"DROP", b"".join(ids)))


class Hub:
    """A connection, whose changes end with it. Once it has raised an OSError it is of no more use."""

    def __init__(self, address: Address) -> None:
        self.root = address.root
        self._socket = socket.create_connection(("127.0.0.1", address.port), _GREETING_SECONDS)
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._greet(address.secret)
        except OSError:
            self.close()
            raise
        self._socket.settimeout(_ANSWER_SECONDS)

    def _greet(self, secret: bytes) -> None:
        ours = os.urandom(32)
        self._socket.sendall(_GREETING + ours)
        theirs, proof = self._read(32), self._read(32)
        if not hmac.compare_digest(proof, hmac.digest(secret, b"hub" + ours + theirs, "sha256")):
            raise ConnectionError("what listens there is not the hub")
        proof = hmac.digest(secret, b"client" + ours + theirs, "sha256")
        self._socket.sendall(proof + _WITHDRAW_ON_LEAVING.to_bytes(4, "little"))

    def send(self, batch: Batch) -> None:
        """Wait until the hub has a batch, or raise its Refusal."""
        if not batch.frames:
            return
        for kind, content in batch.frames:
            self._socket.sendall(_FRAME.pack(kind, len(content)))
            self._socket.sendall(content)
        self._socket.sendall(_FRAME.pack(b"SHOW", 0))
        kind, size = _FRAME.unpack(self._read(_FRAME.size))
        if kind != b"DONE":
            raise ConnectionError(f"the hub answered with {kind!r}")
        if size:
            raise Refusal(self._read(size).decode(errors="replace"))

    def is_open(self) -> bool:
        """Say whether the hub is still there. It says nothing unasked, so there is only its leaving to read."""
        self._socket.setblocking(False)
        try:
            self._socket.recv(1)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        finally:
            self._socket.settimeout(_ANSWER_SECONDS)
        return False

    def close(self) -> None:
        self._socket.close()

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            more = self._socket.recv(min(size - len(data), 1 << 16))
            if not more:
                raise ConnectionError("the hub hung up")
            data += more
        return data


def connect(file: Path) -> Hub | None:
    """Return the running hub with the longest root that holds a file, whose path has its links resolved."""
    for address in sorted(_addresses(), key=lambda address: -len(address.root.parts)):
        if file.is_relative_to(address.root):
            try:
                return Hub(address)
            except OSError:  # one that was killed leaves its description behind
                continue
    return None


def _addresses() -> Iterator[Address]:
    home = Path(os.environ.get("QUARRY_HOME") or Path.home() / ".quarry")
    for path in home.glob("links/*.json"):
        try:
            fields = json.loads(path.read_bytes())
            if fields["version"] == _VERSION and fields["port"] in range(1, 1 << 16):
                yield Address(Path(fields["root"]), fields["port"], bytes.fromhex(fields["secret"]))
        except (OSError, ValueError, KeyError, TypeError):  # it is going away, or is not a description
            continue
