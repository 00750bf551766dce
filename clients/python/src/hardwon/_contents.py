"""Keeps file contents, and the output of a success, from being sent.

There is no shell parser here, so this goes by patterns. The server, which has one, drops more before it stores a call.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from typing import Any

from ._redaction import redact
from .models import Result

#: These hold a file's text in any tool. Names are compared in lower case, without `_` and `-`.
_CONTENT_FIELD = re.compile(
    r"(?:old|new|original|file|target|replacement|code|stream|insert)(?:str|string|text|source|contents?|lines)"
    r"|codeedit|originalfile|patchtext|unifieddiff"
)
#: These do in a tool that writes files. Elsewhere they may be a message, a query or a discount code.
_TEXT_FIELD = re.compile(r"contents?|text|data|body|code|source|lines|patch|diff|old|new|search|find|replace(?:ment)?")
_PATH_FIELD = re.compile(r"(?:target|relative|absolute)?(?:file|path|filepath|notebookpath)|filename")
_SCRIPT_FIELD = re.compile(r"command|cmd|commandline|keystrokes|script|input|")
_WRITING_TOOL = re.compile(r"write|create|save|edit|replace|insert|append|update|put|push|upload|apply", re.IGNORECASE)
_FILE_TOOL = re.compile(r"(?<![Pp]ro)[Ff]ile|[Nn]otebook|[Ee]ditor")
_SHELL_TOOL = re.compile(r"sh\b|sh_|shell|terminal|exec|run|command|cmd|process", re.IGNORECASE)

_PATCH = re.compile(r"(?<=\*\*\* Begin Patch\n).*?(?=\n\*\*\* End Patch|\Z)", re.DOTALL)
_PATCH_HEADER = re.compile(r"\*\*\* (?:Add File|Update File|Delete File|Move to): ")
_DIFF_HEADERS = re.compile(r"^--- \S.{0,300}\n\+\+\+ \S.{0,300}$", re.MULTILINE)
_APPLIES_DIFF = re.compile(r"(?:^|[\s;&|(])(?:patch|git apply)\s")
_HERE_DOCUMENT = re.compile(
    r"^([^\n]{0,1000}?(?<!<)<<-?[ \t]*\\?['\"]?([A-Za-z_]\w*)[^\n]*\n)(.*?)(?=\n\t*\2$|\Z)", re.DOTALL | re.MULTILINE
)
#: Their here-document is the request itself: a statement, a program, a message, or a patch that is dealt with apart.
_READS_REQUEST = re.compile(
    r"(?:^|[\s;&|(])(?:psql|mysql|mariadb|sqlite3|duckdb|python[\d.]*|node|git commit|gh|apply_patch)\s"
)
_WRITING_CODE = re.compile(r"""\bopen\([^\n]{0,300}?['"][wa]b?['"]|\.write_(?:text|bytes)\(|(?:write|append)File""")
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*\""""
_INLINE_CODE = re.compile(rf"(\b(?:python[\d.]*|node) (?:-[cep]|--eval) )({_QUOTED})", re.DOTALL)
_CMDLET_VALUE = re.compile(
    rf"(\b(?:(?:Set|Add)-Content|New-Item) [^\n|;]{{0,300}}?-Value )({_QUOTED}|\S+)", re.DOTALL | re.IGNORECASE
)
#: The last group is optional so that the search never backtracks.
_ECHO = re.compile(
    r"""(\b(?:echo|printf) +(?:-[neE]+ )?)((?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^'"\\;&|<>\n])+)"""
    r"""((?<! 2)>(?!&|>? ?/dev/)|\| ?(?:sudo )?tee )?""",
    re.DOTALL,
)

#: The server's own placeholders. The second tells it that a step behind a pipe may have failed.
_OMITTED = "[omitted]"
_OMITTED_DOUBTFUL = "[omitted; not clean]"
_HOLD_OPENING = "Hardwon held this call:"
_TROUBLE = re.compile(
    r"not |no (?:such|match|module|rule|task)|unknown|unrec|unexp|invalid|illegal|missing|error|fail|denied|n't ",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"not (?:found|recognized|defined|exist|a |in )|no (?:such|match|module|rule|task)|n't |cannot |missing script"
    r"|(?:unknown|unrecogni[sz]ed|unexpected|invalid|illegal) \w|permission denied|is a directory",
    re.IGNORECASE,
)
_MISSING = re.compile(r"command not found|: not found$|No such file or directory|is not recognized as")
_CHECKING_COMMAND = re.compile(r"test|lint|check|build|compile|\b(?:tsc|jest|mypy|vet|clippy)\b")
_RED_CHECK = re.compile(
    r"^(?:--- )?FAIL|\b[1-9]\d* fail|error(?: TS\d|\[E\d)|^Traceback \(|No module named|Cannot find"
)
#: An error repeats itself for each bad argument, and the server reads the first few.
_MAX_LINES = 8
_MAX_LINE_CHARS = 400
#: A shorter line is shared by an error and a file by chance.
_MIN_QUOTE_CHARS = 8
_MAX_GUESSABLE_CHARS = 400


def without_contents(tool: str, value: Any, dropped: list[str]) -> Any:
    """A call's input, given as JSON data, with a hash in the place of each file's text. Adds the texts to `dropped`."""

    def drop(text: str) -> str:
        if not text.strip():
            return text
        dropped.append(text)
        # A short secret could be guessed from its hash.
        if len(text) <= _MAX_GUESSABLE_CHARS and redact(text) != text:
            return "[redacted]"
        return f"[… {hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:16]}]"

    is_editor = bool(_WRITING_TOOL.search(tool) and (_FILE_TOOL.search(tool) or _has_path(value)))

    def reduce(item: Any, field: str, beside_path: bool) -> Any:
        if isinstance(item, dict):
            return {name: reduce(inner, _plain_name(name), _has_path(item)) for name, inner in item.items()}
        if isinstance(item, list):
            return [reduce(inner, field, beside_path) for inner in item]
        if not isinstance(item, str):
            return item
        if "*** Begin Patch\n" in item and not beside_path:
            item = _PATCH.sub(lambda patch: _without_hunks(patch[0], drop), item)
            return item if "patch" in tool.lower() else _without_written(item, drop)
        if _CONTENT_FIELD.fullmatch(field) or (beside_path and field in ("content", "contents")):
            return drop(item)
        if (is_editor or "patch" in tool.lower()) and ("\n" in item or _TEXT_FIELD.fullmatch(field)):
            return _without_diff(item, drop) if "patch" in tool.lower() else drop(item)
        return _without_written(item, drop) if _SCRIPT_FIELD.fullmatch(field) else item

    return reduce(value, "", False)


def needed_output(tool: str, value: Any, result: Result, dropped: list[str]) -> str | None:
    """Of a failure, the output less the lines that it quotes of a file. Of a success, lines that show errors."""
    output = result.output
    if not output or not isinstance(output, str):
        return output
    if result.declined:
        return _OMITTED
    if not result.ok or (result.exit_code or 0) > 1:
        return _without_quotes(_failure_lines(_command_of(tool, value), output), dropped)
    if _HOLD_OPENING in output[:200]:
        return _HOLD_OPENING
    command = _command_of(tool, value)
    if not command or not _TROUBLE.search(output):
        return _OMITTED
    # The exit status of a single command is enough, unless it was guessed or the host takes 1 for a success.
    if not result.inferred and not re.search(r"[|;\n]|&(?![&\d])(?<!&&)|\b(?:find|grep|rg|diff)\b", command):
        return _OMITTED_DOUBTFUL
    words = _words_of(command)
    is_check = bool(_CHECKING_COMMAND.search(command))
    shown = [line for line in _lines_of(output) if (is_check and _RED_CHECK.search(line)) or _refuses(line, words)]
    return _without_quotes("\n".join([*shown[:_MAX_LINES], _OMITTED_DOUBTFUL]), dropped)


def _failure_lines(command: str, output: str) -> str:
    """A command that fails for want of a program or a file may have printed much else, which no learner needs."""
    words = _words_of(command)
    lines = [line for line in _lines_of(output) if _MISSING.search(line) and _refuses(line, words)]
    return "\n".join(lines[:_MAX_LINES]) or output


def _words_of(command: str) -> set[str]:
    return {word.lstrip("-") for word in re.findall(r"[\w./-]+", command)} - {""}


def _lines_of(output: str) -> list[str]:
    return [line[:_MAX_LINE_CHARS] for line in re.sub(r"\x1b\[[\d;]*m", "", output).splitlines()]


def _refuses(line: str, words: set[str]) -> bool:
    """Whether a line is worded as an error, and names something of the command."""
    named = re.findall(r"[\w./-]+", line)
    return bool(_REFUSAL.search(line)) and any(word.lstrip("-").rstrip(".") in words for word in named)


def _command_of(tool: str, value: Any) -> str:
    if isinstance(value, dict):
        value = next((inner for name, inner in value.items() if _SCRIPT_FIELD.fullmatch(name)), None)
    if not _SHELL_TOOL.search(tool):
        return ""
    return " ".join(map(str, value)) if isinstance(value, list) else value if isinstance(value, str) else ""


def _without_written(script: str, drop: Callable[[str], str]) -> str:
    def here_document(match: re.Match[str]) -> str:
        if _APPLIES_DIFF.search(match[1]):
            return match[1] + _without_diff(match[3], drop)
        is_request = _READS_REQUEST.search(match[1]) and not re.search(r"\bcat +>|\btee\b", match[1])
        return match[0] if is_request and not _WRITING_CODE.search(match[3]) else match[1] + drop(match[3])

    script = _HERE_DOCUMENT.sub(here_document, script)
    script = _INLINE_CODE.sub(
        lambda code: f"{code[1]}'{drop(code[2])}'" if _WRITING_CODE.search(code[2]) else code[0], script
    )
    script = _CMDLET_VALUE.sub(lambda cmdlet: f"{cmdlet[1]}'{drop(cmdlet[2])}'", script)
    return _ECHO.sub(lambda echo: f"{echo[1]}'{drop(echo[2].strip())}' {echo[3]}" if echo[3] else echo[0], script)


def _without_hunks(patch: str, drop: Callable[[str], str]) -> str:
    """Keeps the lines that name files, since rules are about those."""
    lines = patch.split("\n")
    hunks = "\n".join(line for line in lines if not _PATCH_HEADER.match(line))
    return "\n".join(filter(None, [*filter(_PATCH_HEADER.match, lines), drop(hunks)]))


def _without_diff(diff: str, drop: Callable[[str], str]) -> str:
    """The same for a unified diff."""
    headers = _DIFF_HEADERS.findall(diff)
    return "\n".join([*headers, drop(_DIFF_HEADERS.sub("", diff).strip())]) if headers else drop(diff)


def _without_quotes(output: str, dropped: list[str]) -> str:
    lines = {line.strip(" \t+-'\"") for text in dropped for line in text.splitlines()}
    for line in sorted(lines, key=len, reverse=True):
        if len(line) >= _MIN_QUOTE_CHARS:
            output = output.replace(line, "[…]")
    return output


def _has_path(value: object) -> bool:
    return isinstance(value, dict) and any(_PATH_FIELD.fullmatch(_plain_name(name)) for name in value)


def _plain_name(name: str) -> str:
    return re.sub(r"[_-]", "", name.lower())
