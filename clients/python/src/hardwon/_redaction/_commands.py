"""Secrets among a program's options. It follows `src/events/redaction/commands.ts`, which gives the reasons."""

from __future__ import annotations

from collections.abc import Iterator

from ._names import looks_random
from ._patterns import Span, char_at, js, shared
from ._settings import line_before, read_secret


def find_options(text: str, program: str, option: str) -> Iterator[Span]:
    """The secrets among the options of each run of a program. Both are given as JavaScript patterns."""
    read = 0
    while name := js(f"/{program}/i").search(text, read):
        end, covered = name.end(), 0
        while piece := shared("COMMAND_PIECE").match(text, end):
            end = piece.end()
        for match in js(option).finditer(text[name.start() : end]):
            start = name.start() + match.end()
            if start < covered or (match[0].endswith(" ") and char_at(text, start) == "-"):
                continue
            quote = match.groupdict().get("quote")
            span = read_secret(text, start, "sure")
            if span and not (quote and span.start > start):
                closing = text.find(quote, start, end) if quote else -1
                covered = span.end if closing < 0 else closing
                yield Span(span.start, covered)
        read = max(end, covered)


def find_after_short_options(text: str) -> Iterator[Span]:
    """In any program, a short option's value that looks random, or follows a user's name."""
    read = 0
    while option := shared("SHORT_OPTION").search(text, read):
        span = read_secret(text, option.end(), "sure")
        read = span.end if span else option.end()
        if not span:
            continue
        value, before = text[span.start : span.end], line_before(text, option.start())
        is_id = not js("/[A-Z]/").search(value) and shared("TAKES_IDS").search(before)
        if is_id or js(r"/[\s/:]|\.[a-z]{1,5}$/").search(value):
            continue
        if option[1] in "pP":
            fits = shared("USER_OPTION").search(before) and js(r"/^(?=.*[A-Za-z])(?=.*[\d!@#]).{6}/").match(value)
        else:
            fits = shared("UUID").match(value)
        if fits or looks_random(value):
            yield span
