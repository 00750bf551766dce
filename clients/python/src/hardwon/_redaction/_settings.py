"""The values of secret names. It follows `src/events/redaction/settings.ts`, which gives the reasons."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ._names import MAX_NAME_LENGTH, SAMPLE_LENGTH, Secrecy, is_secret, secrecy_of
from ._patterns import Span, char_at, js, shared


class _Setting(NamedTuple):
    before: str
    name: str
    is_quoted: bool
    joint: str
    start: int


def find_settings(text: str) -> Iterator[Span]:
    """Variables, YAML, TOML, JSON, XML, headers, query parameters and long options."""
    read = 0
    while match := shared("SETTING").search(text, read):
        quote, joint = match[1] or "", match[2]
        read = start = match.end()
        name_end = start - len(joint) - len(quote)
        name = _name_before(text, name_end)
        if not (secrecy := secrecy_of(name, joint == "=")):
            continue
        before = line_before(text, name_end - len(name))
        if js(r"/^\s[^:=]*$/").match(joint) and not shared("TAKES_WORD").search(before + name):
            continue
        if span := _read_setting(text, _Setting(before, name, bool(quote), joint, start), secrecy):
            yield span
            read = max(start, span.end)


def line_before(text: str, end: int) -> str:
    """The line up to `end`, or enough of it."""
    return js(r"/[\r\n]|\\n/").split(text[max(0, end - SAMPLE_LENGTH) : end])[-1]


def read_secret(text: str, start: int, secrecy: Secrecy) -> Span | None:
    """Reads one word or literal at `start`, and gives what lies inside its quotes if that is a secret."""
    if quoted := _read_quoted(text, start):
        value = text[quoted.start : quoted.end]
        if char_at(text, quoted.start - 1) == "'":
            value = js(r"/\$(?=[a-z\d])/").sub("S", value, count=1)
        return quoted if is_secret(value, secrecy) else None
    sample = _bare_word(text[start : start + SAMPLE_LENGTH])
    if js(r"/^(?:[<>]|\$?\{\{)/").match(sample) or not is_secret(sample, secrecy):
        return None
    return Span(start, start + len(_bare_word(text, start)))


def _name_before(text: str, end: int) -> str:
    start = end
    while start > end - MAX_NAME_LENGTH and js(r"/[\w.-]/").match(char_at(text, start - 1)):
        start -= 1
    is_escape = char_at(text, start - 1) == "\\" and char_at(text, start) in ("n", "t")
    return text[start + is_escape : end]


def _read_setting(text: str, setting: _Setting, secrecy: Secrecy) -> Span | None:
    before, name, is_quoted, joint, start = setting
    sign = joint.strip()
    opens_word = not js(r"/\S$/").search(js(r"""/["'`]$/""").sub("", before))
    is_option = name.startswith("--") or bool(shared("WORD_OPTION").match(name) and opens_word)
    is_spaced = sign in ("", "\\", "`", "^")
    if is_spaced and is_quoted and not js(r"""/\bset(?:x)? \\{0,7}["'][\w:]*$/i""").search(before):
        return None
    if is_spaced and not is_quoted and name.startswith("-") and not is_option:
        return None
    if sign == "," and not (is_quoted and (is_option or shared("SETTER").search(before))):
        return None
    if sign == ":" and before.endswith("/"):
        is_windows_option = joint == ":" and before.endswith(" /") and secrecy != "possible"
        return read_secret(text, start, "sure") if is_windows_option else None
    if sign == ">":
        return _read_element(text, start, secrecy) if before.endswith("<") else None
    if _closes_quote(text, setting):
        return None
    if name.lower().endswith(("authorization", "cookie")) and (header := _read_header(text, setting)) != "other":
        return header
    is_parameter = joint == "=" and before.endswith(("?", "&"))
    is_named_token = (is_option or joint == "=") and name.lower().endswith(("token", "-pass", "-pw"))
    stated: Secrecy = "sure" if secrecy == "likely" and (is_parameter or is_named_token) else secrecy
    if is_spaced and (is_option or js(r"/env:\\*$/i").search(before)) and _is_prose(text, start):
        return None
    if is_option:
        return read_secret(text, start, stated)
    is_wrapped = joint == "=" and js(r'/\bset \\{0,7}"$/i').search(before)
    if is_wrapped and (wrapped := js(r'/[^"\r\n]{0,256}[^"\\\r\n](?=\\{0,7}")/').match(text, start)):
        return Span(*wrapped.span()) if is_secret(wrapped[0], stated) else None
    if before.endswith("${"):
        return read_secret(text, start + 1, stated) if char_at(text, start) == "-" else None
    if shared("OPENING_QUOTE").match(text, start):
        return None if before.endswith('? "') else read_secret(text, start, stated)
    return read_secret(text, start, stated) if is_parameter else _read_unquoted(text, setting, stated)


def _read_unquoted(text: str, setting: _Setting, secrecy: Secrecy) -> Span | None:
    before, name, _, joint, start = setting
    if js(r"/^=\s/").match(joint):
        return None
    line = js(r"/[\r\n]|\\{1,4}[rn]/").split(text[start : start + SAMPLE_LENGTH])[0].rstrip()
    word = _bare_word(line)
    after = line[len(word) :]
    if joint == "=" and name == name.upper() and not js(r"/^(?:os|process|settings|self)\.|[([]$/").search(word):
        return read_secret(text, start, secrecy)
    if ":" in joint and (typed := shared("TYPED_DEFAULT").match(text, start)):
        return read_secret(text, typed.end(), secrecy)
    if secrecy == "sure" and js("/^[|>][+-]?$/").match(line):
        return _read_block(text, start + len(line), before)
    is_dotted = js(r"/^[\w-]+(?:\.[\w-]+)+$/").match(line) and not shared("MEMBER").search(line)
    if is_dotted and secrecy == "sure" and js("/^(?:=|: +)$/").match(joint):
        return read_secret(text, start, secrecy)
    is_expression = shared("TYPE").search(word) or shared("EXPRESSION").search(word.replace("[redacted]", "x", 1))
    if is_expression or joint.strip() in (":=", "==", "===", "=>"):
        return None
    if js("/^[A-Za-z_]+$/").match(word):
        is_variable = word == name or (js("/[a-z][A-Z]|_/").search(word) and secrecy_of(word))
        is_declared = js(r"/\b(?:const|let|var) $/").search(before) or name.startswith(("self.", "this."))
        is_code_or_prose = joint != "=" and (
            js("/^(?:[,);]| ?[|?}])/").match(after)
            or shared("PROSE").search(line)
            or (js("/^ [A-Za-z]/").match(after) and js(r"/\w/").search(before))
        )
        if is_variable or is_declared or is_code_or_prose:
            return None
    span = read_secret(text, start, secrecy)
    opens_line = joint != "=" and secrecy == "sure" and not js(r"/[^\s-]/").search(before)
    if span and opens_line and (phrase := js(r"/^(?: [\w!@%^*+.-]+)+(?= #|$)/").match(after)):
        return Span(start, span.end + phrase.end())
    return span


def _read_header(text: str, setting: _Setting) -> Span | Literal["other"] | None:
    quoted = _read_quoted(text, setting.start)
    start = quoted.start if quoted else setting.start
    if scheme := shared("SCHEME").match(text, start):
        is_absent = _closes_string(text, scheme.end()) or _is_prose(text, scheme.end())
        return None if is_absent else read_secret(text, scheme.end(), "sure")
    sample = text[start : start + SAMPLE_LENGTH]
    if js(r"/^(?:bearer|basic)(?![\w-])/i").match(sample):
        return None
    is_list = js(r"/^[\w.-]+=/" if setting.name.lower().endswith("cookie") else r"/^[\w-]+ \w+=/").match(sample)
    values = js(r"""/["'\r\n]/""").split(js(r'/(?:^|\s)[\w.-]+=\\?"?/').sub(" ", sample))[0]
    if not is_list or not is_secret(values, "sure"):
        return "other"
    if quoted or ":" not in setting.joint:
        return quoted or "other"
    items = js(r"""/(?:=\\?"[^"\s]{1,512}"(?=[,;'"\r\n]|$)|[^"'`\\\r\n]){1,16384}/""").match(text, start)
    return Span(start, items.end() if items else start)


def _read_element(text: str, start: int, secrecy: Secrecy) -> Span | None:
    value = js(r"/[^<\n]*(?=<\/)/").match(text, start)
    return Span(*value.span()) if value and is_secret(value[0], secrecy) else None


def _read_block(text: str, line_end: int, indent: str) -> Span | None:
    span = None
    while (line := js(r"/\r?\n( +)[^\r\n]*/").match(text, line_end)) and len(line[1]) > len(indent):
        line_end = line.end()
        span = Span(span.start if span else line_end - len(line[0].lstrip()), line_end)
    return span


def _read_quoted(text: str, start: int) -> Span | None:
    if not (opening := shared("OPENING_QUOTE").match(text, start)):
        return None
    escapes, quote, inside = len(opening[1]), opening[2], opening.end()
    if opening[0].startswith("@") and (here := js(r"""/\r?\n([^\r\n]{1,4096})\r?\n["']@/""").match(text, inside)):
        return Span(*here.span(1))
    at = inside
    while (at := text.find(quote, at)) >= 0:
        slashes = 0
        while at - slashes > inside and text[at - slashes - 1] == "\\":
            slashes += 1
        if len(quote) == 1 and slashes == 0 and (embedded := shared("EMBEDDED_QUOTE").match(text, at)):
            at = embedded.end()
        elif slashes < escapes or slashes % (2 * escapes + 2) == escapes:
            line_end = text.find("\n", inside, at)
            ends_word = not js(r"/[\s=(]/").match(text[at - 1]) and _closes_string(text, at)
            is_closing = line_end < 0 or (slashes >= escapes and (len(quote) > 1 or ends_word))
            return Span(inside, at - min(slashes, escapes) if is_closing else line_end)
        else:
            at += 1
    line_end = text.find("\n", inside)
    return Span(inside, len(text) if line_end < 0 else line_end)


def _closes_quote(text: str, setting: _Setting) -> bool:
    opening = shared("OPENING_QUOTE").match(text, setting.start)
    if not opening or setting.is_quoted:
        return False
    return _closes_string(text, setting.start) and setting.before.count(opening[2]) % 2 == 1


def _closes_string(text: str, at: int) -> bool:
    return bool(js(r"""/\\{0,7}["'](?:[\s,;)\]}|&+>]|\\n|$)/""").match(text, at))


def _is_prose(text: str, start: int) -> bool:
    word = _bare_word(text[start : start + SAMPLE_LENGTH])
    is_usage = js("/^(?:[-[(]|(?:TOKEN|PASSWORD|SECRET|KEY|TEXT|VALUE|token|value)$)/")
    return bool(is_usage.match(word.replace("[redacted]", "x", 1)) or (len(word) > 1 and shared("PROSE").search(word)))


def _bare_word(text: str, start: int = 0) -> str:
    stop = shared("BARE_END").search(text, start)
    word = text[start : stop.start() if stop else None]
    depth = 0
    for bracket in js(r"/[([{)\]}]/").finditer(word):
        depth += 1 if bracket[0] in "([{" else -1
        if bracket[0] in ")]}" and depth < 0 and not js(r"/\w/").match(word, bracket.end()):
            word = word[: bracket.start()]
            break
    return word.rstrip(",.&\\")
