"""The Node redactor's patterns and word lists, which `test/redaction-parity.test.ts` writes to `patterns.json`."""

from __future__ import annotations

import functools
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

#: By the name of each constant in `src/events/redaction`. A pattern is written as a JavaScript literal.
SHARED: dict[str, Any] = json.loads(Path(__file__).with_name("patterns.json").read_bytes())

#: What JavaScript means by `\s`. Its `\w`, `\d` and `\b` are those of `re.ASCII`.
_SPACES = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_OUTSIDE_CLASSES = {
    r"\s": f"[{_SPACES}]",
    r"\S": f"[^{_SPACES}]",
    "$": r"\Z",
    "(?<": "(?P<",
    ".": r"[^\n\r\u2028\u2029]",
}
_PIECE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\(\?<(?![=!])|.", re.DOTALL)


class Span(NamedTuple):
    """Where a secret lies in a text."""

    start: int
    end: int


@functools.cache
def js(literal: str) -> re.Pattern[str]:
    """Compiles a JavaScript literal, such as `/a$/i`, so that it matches what it does there."""
    source, _, flags = literal[1:].rpartition("/")

    def translate(match: re.Match[str]) -> str:
        piece = match[0]
        if piece.startswith("["):
            inside = re.sub(r"\\.|\[", lambda part: {r"\s": _SPACES, "[": r"\["}.get(part[0], part[0]), piece[1:])
            return f"[{inside}"
        if piece == "." and "s" in flags:
            return "(?s:.)"
        # `re.ASCII` folds the case of no other letter.
        if "i" in flags and not piece.isascii() and len(piece.swapcase()) == 1:
            return f"[{piece}{piece.swapcase()}]"
        return _OUTSIDE_CLASSES.get(piece, piece)

    return re.compile(_PIECE.sub(translate, source), re.ASCII | (re.IGNORECASE if "i" in flags else 0))


@functools.cache
def shared(name: str) -> re.Pattern[str]:
    """The pattern that has this name in the Node redactor."""
    return js(SHARED[name])


def char_at(text: str, index: int) -> str:
    """The character at an index, or nothing beyond either end."""
    return text[index] if 0 <= index < len(text) else ""
