"""What a name says of its value. It follows `src/events/redaction/names.ts`, which gives the reasons."""

from __future__ import annotations

from typing import Literal

from ._patterns import SHARED, js, shared

Secrecy = Literal["sure", "likely", "possible", "numeric"]

MAX_NAME_LENGTH: int = SHARED["MAX_NAME_LENGTH"]
SAMPLE_LENGTH: int = SHARED["SAMPLE_LENGTH"]


def secrecy_of(name: str, in_environment: bool = False) -> Secrecy | None:
    """How far a name marks its value as a secret."""
    tail = name[-MAX_NAME_LENGTH:]
    if not shared("NAME_STEM").search(tail):
        return None
    words = js(r"/[-. ]/").sub("_", js(r"/([a-z\d])([A-Z])/").sub(r"\1_\2", tail)).lower()
    words = shared("VARIANT").sub("", words, count=1)
    if any(shared(other).search(words) for other in ("SWITCH", "COUNTED_TOKEN", "STRUCTURAL_KEY")):
        return None
    is_capitals = not js("/[a-z]/").search(tail)
    if shared("SURE").search(words) or (in_environment and is_capitals and shared("SURE_IN_ENVIRONMENT").search(words)):
        return "sure"
    if tail == "PASS":
        return None
    if shared("LIKELY").search(words) or (is_capitals and words.endswith("_key")):
        return "likely"
    if shared("NUMERIC").search(words):
        return "numeric"
    return "possible" if shared("POSSIBLE").search(words) else None


def is_secret(value: str, secrecy: Secrecy) -> bool:
    """Whether a value, found under a name of this secrecy, has to go."""
    sample = value[:SAMPLE_LENGTH]
    if secrecy == "numeric":
        return bool(js(r"/^\d{4,8}$/").match(sample))
    if secrecy == "possible":
        return _looks_generated(sample) and not shared("HASH_OR_UUID").search(sample) and not _is_path(sample)
    if shared("NON_VALUE").search(sample) or shared("PATTERN").search(sample) or _is_path(sample):
        return False
    literal = shared("REFERENCE").sub("", sample)
    if not any(map(str.isalnum, literal)):
        return secrecy == "sure" and literal == sample and len(sample.strip()) > 3
    if secrecy == "sure" or js(r"/^[\w.-]+=[^\s;]+(?:;|$)/").match(literal):
        return True
    if js(r"/\s/").search(literal) or not js("/[a-z]/i").search(literal):
        return False
    return len(literal) >= 16 or (len(literal) >= 6 and bool(js(r"/\d|\w:\w/").search(literal)))


def looks_random(value: str) -> bool:
    """Whether a run switches between letters and digits, or between cases, more often than a name does."""
    return any(
        len(js(r"/\d(?=[A-Za-z])|[A-Za-z](?=\d)/").findall(run)) >= 3
        or len(js("/[a-z][A-Z]/").findall(run)) > max(3, len(run) / 4)
        for run in js(r"/[A-Za-z\d]{8,}/").findall(value[:SAMPLE_LENGTH])
    )


def _looks_generated(value: str) -> bool:
    runs = js(r"/[A-Za-z\d+]{16,}/").findall(value) if js(r"/^[\w+/=.~-]+$/").match(value) else []
    return any(len(js(r"/\d[A-Za-z]|[A-Za-z]\d/").findall(run)) >= 2 for run in runs)


def _is_path(value: str) -> bool:
    if js(r"/^(?=.*\d)(?=.*[A-Z])\/[A-Za-z\d]+$/").match(value) or not shared("PATH").search(value):
        return False
    return not (js(r"/^[A-Za-z\d/]{32,}$/").match(value) and sum(map(str.isupper, value)) >= 8)
