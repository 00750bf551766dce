"""Removes secrets as `src/events/redaction/redact.ts` does. `test/redaction-parity.test.ts` holds the two equal."""

from __future__ import annotations

import functools
import hashlib
import json
from collections.abc import Iterable
from typing import Any

from ._names import Secrecy, is_secret, secrecy_of
from ._patterns import SHARED, Span, char_at, js, shared
from ._secrets import find_secrets

REDACTED: str = SHARED["REDACTED"]
#: Names and fields recur, and are shorter than this.
_MAX_REMEMBERED_CHARS = 200


def redact(text: str) -> str:
    """Replaces each secret with `[redacted]`. Idempotent, and linear in the length of the text."""
    return _redact_text(text, [])


def redact_value(value: Any) -> Any:
    """A copy of JSON data without the secrets in its strings and keys, under secret names, and in argument lists."""
    return _redact_under(None, value, [])


def redact_name(name: str) -> str:
    """A name that held a secret keeps the hash that the server would give it, so that two such names stay two."""
    safe = redact(name)
    return safe if safe == name else f"{safe} {digest(name)[:8]}"


def digest(text: str) -> str:
    """The server's hash of a text."""
    written = json.dumps([text], ensure_ascii=False).encode(errors="backslashreplace")
    return hashlib.sha256(written).hexdigest()[:24]


def without_secrets_of(value: Any, output: str) -> str:
    """An output without the secrets of its call's input, which an error may repeat with nothing to mark them."""
    found: list[str] = []
    safe = json.dumps(_redact_under(None, value, found), ensure_ascii=False)
    hidden = (secret for secret in dict.fromkeys(found) if not (shared("PLAIN_WORD").match(secret) and secret in safe))
    return _without_repeats(output, hidden)


def _redact_text(text: str, found: list[str]) -> str:
    for _ in range(SHARED["MAX_PASSES"]):
        spans = _spans_in_short(text) if len(text) <= _MAX_REMEMBERED_CHARS else _spans_in(text)
        if (safe := _replace_spans(text, spans)) == text:
            return text
        secrets = [text[start:end] for start, end in spans]
        found += secrets
        text = _without_repeats(safe, filter(shared("DISTINCTIVE").match, secrets))
    return REDACTED


def _spans_in(text: str) -> list[Span]:
    return sorted(find_secrets(text))


_spans_in_short = functools.lru_cache(500)(_spans_in)


def _without_repeats(text: str, secrets: Iterable[str]) -> str:
    distinct = [
        secret
        for secret in dict.fromkeys(secrets)
        if len(secret) >= SHARED["MIN_REPEAT_LENGTH"]
        and not (shared("STOCK_PASSWORD").match(secret) or secret in REDACTED or REDACTED in secret)
    ]
    spans = []
    for secret in distinct[: SHARED["MAX_REPEATS"]]:
        is_word, end = js(r"/^(?:[A-Za-z]+|\d+)$/").match(secret), 0
        while (start := text.find(secret, end)) >= 0:
            end = start + len(secret)
            if not is_word or not js(r"/[A-Za-z\d]/").search(char_at(text, start - 1) + char_at(text, end)):
                spans.append(Span(start, end))
    return _replace_spans(text, sorted(spans))


def _redact_under(secrecy: Secrecy | None, value: Any, found: list[str]) -> Any:
    if isinstance(value, list):
        return _redact_items([_redact_under(secrecy, item, found) for item in value], found)
    if isinstance(value, dict):
        return _redact_fields(secrecy, value, found)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    is_judged = isinstance(value, str) or secrecy == "numeric"
    if (secrecy and is_secret(str(value), secrecy)) if is_judged else secrecy == "sure":
        found += [str(value), js("/^(?:bearer|basic|token) /i").sub("", str(value))]
        return REDACTED
    return _redact_text(value, found) if isinstance(value, str) else value


def _redact_fields(inherited: Secrecy | None, fields: dict[Any, Any], found: list[str]) -> dict[str, Any]:
    labels = [value for key, value in fields.items() if str(key).lower() in ("name", "key") and isinstance(value, str)]
    copy: dict[str, Any] = {}
    for index, (key, value) in enumerate((str(key), value) for key, value in fields.items()):
        stated = secrecy_of(labels[0] if labels and key.lower() == "value" else key, True)
        secrecy = stated or (None if shared("DESCRIPTIVE_FIELD").match(key) else inherited)
        name = redact(key)
        copy[f"{name} {index}" if name in copy else name] = _redact_under(secrecy, value, found)
    return copy


def _redact_items(items: list[Any], found: list[str]) -> list[Any]:
    current = items
    for _ in range(SHARED["MAX_PASSES"]):
        current, previous = _redact_arguments(current), current
        if current == previous:
            break
    found += [str(was)[len(str(now)) - len(REDACTED) :] for was, now in zip(items, current, strict=True) if was != now]
    return current


def _redact_arguments(items: list[Any]) -> list[Any]:
    if len(items) == 2 and all(isinstance(item, str) for item in items):
        name, value = items
        if shared("HEADER_OR_VARIABLE").match(name) and secrecy_of(name) == "sure" and not secrecy_of(value):
            return [name, REDACTED if is_secret(value, "sure") else value]
    if not any(isinstance(item, str) and item.startswith("-") for item in items):
        return items
    texts = [None if isinstance(item, list | dict | None) else str(item) for item in items]
    words = ["-" if text is None else js(r"""/[\s"'`;|&\\]/""").sub("_", text) for text in texts]
    starts = sorted((span.start for span in find_secrets(" ".join(words))), reverse=True)
    safe, offset = list(items), 0
    for index, (word, text) in enumerate(zip(words, texts, strict=True)):
        word_start, offset = offset, offset + len(word) + 1
        start = starts[-1] if starts else offset
        while starts and starts[-1] < offset:
            starts.pop()
        if start < offset and text is not None:
            lead = text[: start - word_start]
            is_header = lead.endswith(":") and char_at(text, len(lead)) == " "
            if js(r"/^(?:-[a-zA-Z]|(?:--user=)?[\w.@-]*:)?$/").match(lead) and not is_header:
                safe[index] = lead + REDACTED
    return safe


def _replace_spans(text: str, spans: list[Span]) -> str:
    """The spans are in order."""
    pieces, copied = [], 0
    for start, end in spans:
        if end > start:
            pieces += [text[copied:start], REDACTED] if start >= copied else []
            copied = max(copied, end)
    return "".join(pieces) + text[copied:]
