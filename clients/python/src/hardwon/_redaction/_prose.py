"""Secrets that a sentence states. It follows `src/events/redaction/prose.ts`, which gives the reasons."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ._names import SAMPLE_LENGTH, is_secret, looks_random, secrecy_of
from ._patterns import SHARED, Span, js, shared
from ._settings import line_before


def find_in_prose(text: str) -> Iterator[Span]:
    """The values that stand after or before a word for a secret."""
    read = 0
    while noun := shared("NOUN").search(text, read):
        read = noun.end()
        kind: str = SHARED["KINDS"][(noun.lastindex or 1) - 1]
        before = line_before(text, noun.start())
        if shared("OTHER_SENSE").search(before[-24:]):
            continue
        after = js(r"/(?<![:\s])\r?\n/").split(text[noun.start() : noun.start() + SAMPLE_LENGTH])[0]
        span = _value_after(text, noun, kind, before) if kind == "password" or shared("MIXTURE").search(after) else None
        if not span and (kind == "password" or shared("MIXTURE").search(before)):
            span = _value_before(text, noun, kind, before)
        if span:
            yield span
            read = max(read, span.end)


def _value_after(text: str, noun: re.Match[str], kind: str, before: str) -> Span | None:
    end = noun.end()
    account = shared("ACCOUNT").match(text, end) if kind in ("password", "login") else None
    if account and (kind == "login" or " are " in account[0]):
        return _read_value(text, account.end(), "password", False)
    may_be_label = " " in noun[0] or not secrecy_of(noun[0]) or "*" in text[end : end + 2]
    if may_be_label and (label := shared("LABEL").match(text, end)):
        return None if kind == "short" else _read_value(text, label.end(), kind, True)
    for link in SHARED["LINKS"]:
        if joint := js(link["link"]).match(text, end):
            is_told = (
                link["isStated"]
                or (joint[0] == " to " and shared("AFTER_SET").search(before))
                or (joint[0] == " " and shared("AFTER_USER").search(before))
            )
            if span := _read_value(text, joint.end(), kind, bool(is_told)):
                return span
    later = shared("LATER_WORD").match(text, end) if kind != "short" else None
    return Span(*later.span(1)) if later and looks_random(later[1]) and _is_mixed(later[1], kind, True) else None


def _value_before(text: str, noun: re.Match[str], kind: str, before: str) -> Span | None:
    link = shared("VALUE_FIRST").search(before) if shared("CLAUSE_END").match(text, noun.end()) else None
    if not link or not (word := shared("LAST_WORD").search(before[: link.start()])):
        return None
    quote, value = word[1] or "", word[2]
    start = noun.start() - len(before) + word.start(2)
    is_marked = js(r"/\b(?:use|enter|type|try)$/i").search(before[: word.start()]) or js("""/["'“«„]/""").search(quote)
    is_word = kind == "password" and is_marked and _is_chosen_word(value)
    return Span(start, start + len(value)) if is_word or _is_mixed(value, kind, False) else None


def _read_value(text: str, at: int, kind: str, is_stated: bool) -> Span | None:
    may_be_words = is_stated and kind == "password"
    if quoted := shared("QUOTED").match(text, at):
        value = quoted[2]
        is_words = may_be_words and (
            is_secret(value, "sure") and not shared("TECHNICAL").search(value)
            if " " in value
            else _is_chosen_word(value)
        )
        return Span(*quoted.span(2)) if is_words or _is_mixed(value, kind, is_stated) else None
    bare = shared("BARE").match(text, at)
    if bare and _is_mixed(js("/^([A-Z]?[a-z]+)!$/").sub(r"\1", bare[0]), kind, is_stated):
        return Span(*bare.span())
    for words in (shared("PHRASE").match(text, at), bare) if may_be_words else ():
        if words and shared("CLAUSE_END").match(text, words.end()) and _is_chosen_word(words[0].removesuffix("!")):
            return Span(*words.span())
    return None


def _is_mixed(value: str, kind: str, is_stated: bool) -> bool:
    is_long_enough = len(value) >= (4 if is_stated or kind == "pin" else 6)
    if js(r"/^\d+$/").match(value):
        return kind in ("pin", "password") and is_long_enough
    if kind == "pin" or not is_long_enough or js(r"/\s/").search(value):
        return False
    sample = value[:SAMPLE_LENGTH]
    if shared("TECHNICAL").search(sample) or shared("ALGORITHM").search(sample) or not is_secret(value, "sure"):
        return False
    if kind == "key":
        return is_secret(value, "possible")
    if looks_random(value):
        return is_stated or kind in ("password", "token")
    has_mix = js("/[A-Za-zÀ-ɏЀ-ӿ]/").search(sample) and js(r"/[\d!@#$%^&]|[^*]\*[^*]/").search(sample)
    return bool(has_mix) and (kind == "password" or (is_stated and kind != "login" and len(value) >= 6))


def _is_chosen_word(value: str) -> bool:
    is_plain = js("/^[A-Za-z][A-Za-z _.-]{3,127}$/").match(value)
    if not is_plain or shared("TECHNICAL").search(value) or not is_secret(value, "sure"):
        return False
    if js("/[a-z][A-Z]|[_.]/").search(value):
        return not secrecy_of(value) and not js("/^[a-z]+[A-Z.]/").match(value)
    words = js("/[ -]/").split(value)
    allowed = 1 if len(words) > (3 if " " in value else 2) else 0
    predicates = [word for word in words if shared("PREDICATE").search(word)]
    return not any(map(shared("FUNCTION_WORD").search, words)) and len(predicates) <= allowed
