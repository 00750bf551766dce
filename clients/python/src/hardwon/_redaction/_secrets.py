"""Every kind of secret in a text. It follows `src/events/redaction/secrets.ts`, which gives the reasons."""

from __future__ import annotations

import base64
import functools
import re
from collections.abc import Callable, Iterator

from ._commands import find_after_short_options, find_options
from ._names import is_secret, looks_random, secrecy_of
from ._patterns import SHARED, Span, char_at, js, shared
from ._prose import find_in_prose
from ._settings import find_settings, read_secret

_Find = Callable[[str], Iterator[Span]]


def find_secrets(text: str) -> list[Span]:
    """The spans come in no order, and may overlap."""
    lowered = text.lower()
    return [span for hints, find in _finders() if any(map(lowered.__contains__, hints)) for span in find(text)]


@functools.cache
def _finders() -> list[tuple[list[str], _Find]]:
    """Each runs only on a text that holds one of its hints."""
    hints = SHARED["HINTS"]
    finders: list[tuple[list[str], _Find]] = [
        (SHARED["NAME_STEMS"], find_settings),
        (SHARED["PROSE_HINTS"], find_in_prose),
        (SHARED["SHORT_OPTION_HINTS"], find_after_short_options),
        (hints["tokens"], _find_tokens),
        (hints["privateKeys"], _find_private_keys),
        (hints["urls"], _find_in_urls),
        (hints["bareCredentials"], _find_bare_credentials),
        (hints["rows"], _find_in_rows),
        (hints["pairs"], _find_pairs),
    ]
    for lead in SHARED["LEADS"]:
        finders.append((lead["hints"], functools.partial(_values_after, lead=lead["lead"])))
    for each in SHARED["COMMANDS"]:
        finders.append((each["hints"], functools.partial(find_options, program=each["name"], option=each["option"])))
    return [([word.lower() for word in words], find) for words, find in finders]


def _find_tokens(text: str) -> Iterator[Span]:
    return _spans_of(text, shared("TOKEN"), lambda token: not token.startswith("eyJ") or "." in token)


def _find_private_keys(text: str) -> Iterator[Span]:
    edges = list(shared("KEY_EDGE").finditer(text))
    for previous, edge, following in zip([None, *edges], edges, [*edges[1:], None], strict=False):
        start, end = edge.span()
        if edge[1] == "END":
            floor, first = previous.end() if previous else 0, start
            while first > floor and shared("KEY_CHARACTER").match(text, first - 1):
                first -= 1
            if previous and previous[1] == "BEGIN" and first == floor and js(r"/\w{4}/").search(text, first, start):
                yield Span(previous.start(), end)
            elif lines := _key_lines(text, first, start):
                yield Span(lines[0].start, end)
        elif following and following[1] == "END":
            yield from _key_lines(text, end, following.start())
        else:
            ceiling, to = following.start() if following else len(text), end
            while to < ceiling and shared("KEY_CHARACTER").match(text, to):
                to += 1
            last = max((line.end for line in _key_lines(text, end, to)), default=end)
            stub = js(r"""/^(?:\r?\n|(?:\\{1,4}[rn]){1,2})[A-Za-z\d+/=]+(?=$|["'…]|\\+["']|\.\.\.|\n\[)/""")
            last += cut.end() if (cut := stub.match(text[last : last + 32])) else 0
            if last > end:
                yield Span(start, last)


def _key_lines(text: str, start: int, end: int) -> list[Span]:
    lines = _spans_of(text[start:end], js(r"/(?<!\\)[A-Za-z\d+/=]{16,}/"), lambda line: line != line.lower())
    return [Span(start + line.start, start + line.end) for line in lines]


def _find_in_urls(text: str) -> Iterator[Span]:
    for start, end in _spans_of(text, shared("URL_AUTHORITY"), bool):
        is_web = js(r"/https?:[\\/]+$/").search(text[max(0, start - 10) : start])
        if span := _user_secret(text[start:end], bool(is_web)):
            yield Span(start + span.start, start + span.end)
    for name in ("WEBHOOK", "SIGNED_PARAMETER", "GO_DSN"):
        yield from _spans_of(text, shared(name))


def _user_secret(address: str, is_web: bool) -> Span | None:
    if (first_at := address.find("@")) < 0:
        return None
    host_end = js("/[/?,;|]/").search(address, first_at)
    at = address.rfind("@", 0, host_end.start() if host_end else None)
    user, colon, password = address[:at].partition(":")
    if js(r"/[/?#]|^\[(?!redacted)/").search(user):
        return None
    if js(r"/^[\w-]{20,}$/").match(user) and js(r"/\d/").search(user):
        return Span(0, at)
    is_alone = is_web and password.lower() in ("", "x-oauth-basic", "x", "api_token")
    is_name = len(user) < 16 and not looks_random(user) and not js(r"/\d.*[A-Za-z].*\d/").search(user)
    if is_alone and not is_name and is_secret(user, "sure"):
        return Span(0, len(user))
    is_port = js(r"/^(?:\d{1,5}|\$\{?\w+\}?)[/?]/").match(password)
    return Span(len(user) + 1, at) if colon and not is_port and is_secret(password, "sure") else None


def _find_bare_credentials(text: str) -> Iterator[Span]:
    bearer = js(r"/\b[Bb]earer ([\w.~+/=-]*[\w=])/")
    yield from _spans_of(text, bearer, lambda token: len(token) >= (6 if js(r"/\d/").search(token) else 20))
    yield from _spans_of(text, js(r"/\bBasic ([A-Za-z\d+/]{8,}={0,2})/"), _is_user_and_password)


def _is_user_and_password(encoded: str) -> bool:
    # A lone last character holds no byte. Node ignores it, and Python would raise.
    digits = encoded.rstrip("=")
    decoded = base64.b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
    return bool(js("/^[ -9;-~]+:[ -~]*$/").match(decoded.decode("latin-1")))


def _find_in_rows(text: str) -> Iterator[Span]:
    at = 0
    while insert := shared("INSERT").search(text, at):
        columns = dict(enumerate(secrecy_of(js(r"/\W/").sub("", name)) for name in insert[1].split(",")))
        at, depth, column = insert.end(), 0, 0
        while match := shared("SQL_PIECE").match(text, at):
            piece, secrecy = match[0], columns.get(column)
            if piece == "(":
                depth += 1
            elif depth == 0 and not js(r"/^(?:,|\s+)$/").match(piece):
                break
            elif piece == ")":
                depth -= 1
            elif piece == "," and depth < 2:
                column = column + 1 if depth else 0
            elif piece.startswith("'") and depth < 3 and secrecy and is_secret(piece[1:-1], secrecy):
                yield Span(at + 1, match.end() - 1)
            at = match.end()


def _find_pairs(text: str) -> Iterator[Span]:
    return _values_after(text, SHARED["PAIR"], lambda pair: secrecy_of(pair[1] or pair[2] or pair[3], True) == "sure")


def _values_after(text: str, lead: str, applies: Callable[[re.Match[str]], bool] = bool) -> Iterator[Span]:
    read = 0
    while char_at(text, read) and (match := js(lead).search(text, read)):
        if span := read_secret(text, match.end(), "sure") if applies(match) else None:
            yield span
        read = max(span.end if span else match.end(), match.start() + 1)


def _spans_of(
    text: str, pattern: re.Pattern[str], accepts: Callable[[str], bool] = lambda value: is_secret(value, "sure")
) -> Iterator[Span]:
    """Each match, or its first group, that is accepted."""
    group = min(pattern.groups, 1)
    return (Span(*match.span(group)) for match in pattern.finditer(text) if accepts(match[group]))
