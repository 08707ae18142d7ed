"""Prints, as JSON pairs, how Python folds each character that has a case or a decomposition."""

import json
import sys
from unicodedata import normalize


def fold(text: str) -> str:
    return normalize("NFC", normalize("NFC", text).casefold())


letters = [
    c for c in map(chr, range(0x30000)) if c.lower() != c.upper() or c.casefold() != c or normalize("NFD", c) != c
]
json.dump([(text, fold(text)) for c in letters for text in (c, normalize("NFD", c), c + "\u0301")], sys.stdout)
