"""`@memory.guard`."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn, TypedDict

from ._api.calls import CallOperations
from ._watch import Handling, ReadResult, Watcher, is_a, scope_from
from .errors import HoldError
from .models import Advice, Call

#: What frameworks pass to a tool beside the model's arguments.
_CONTEXTS = ("RunContextWrapper", "RunContext", "ToolRuntime", "BaseRunManager")


class GuardOptions(TypedDict, total=False):
    """The keywords of `Memory.guard`."""

    name: str
    session: str | Callable[[], str | None]
    scope: str | Callable[[], str | None]
    agent: str
    cwd: str | os.PathLike[str]
    input: Callable[..., object]
    result: ReadResult
    shadow: bool
    on_hold: Callable[[Advice], Any]
    on_note: Callable[[Advice], object]


@dataclass(frozen=True)
class Guard:
    """A decorator. Unless the call is held, its function returns or raises exactly what the tool did."""

    memory: CallOperations[Any]
    name: str | None = None
    session: str | Callable[[], str | None] | None = None
    scope: str | Callable[[], str | None] | None = None
    agent: str | None = None
    cwd: str | os.PathLike[str] | None = None
    input: Callable[..., object] | None = None
    result: ReadResult | None = None
    shadow: bool = False
    on_hold: Callable[[Advice], Any] | None = None
    on_note: Callable[[Advice], object] | None = None

    def __call__(self, tool: Callable[..., Any]) -> Any:
        """The guarded tool."""
        if not callable(tool):
            raise TypeError('guard takes a function. To name the tool, write @memory.guard(name="...").')
        watcher = Watcher(self.memory, agent=self.agent, cwd=self.cwd, result=self.result, shadow=self.shadow)

        def handling(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Handling:
            return Handling(
                describe=lambda: self._describe(tool, args, kwargs),
                held=self.on_hold or _raise_hold,
                note_value=self._pass_on,
                note_error=lambda note: self._pass_on(None, note),
            )

        def guarded(*args: Any, **kwargs: Any) -> Any:
            return watcher.call(handling(args, kwargs), lambda: tool(*args, **kwargs))

        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            return await watcher.acall(handling(args, kwargs), lambda: tool(*args, **kwargs))

        is_async = inspect.iscoroutinefunction(tool) or inspect.iscoroutinefunction(type(tool).__call__)
        return functools.wraps(tool)(guarded_async if is_async else guarded)

    def _describe(self, tool: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call:
        named = tool.func if isinstance(tool, functools.partial) else tool
        return Call(
            self.name or str(getattr(named, "__name__", type(named).__name__)),
            self.input(*args, **kwargs) if self.input else _arguments_of(tool, args, kwargs),
            session=self.session() if callable(self.session) else self.session,
            scope=scope_from(self.scope),
        )

    def _pass_on(self, value: object, note: Advice) -> object:
        if self.on_note:
            self.on_note(note)
        return value


def _raise_hold(hold: Advice) -> NoReturn:
    raise HoldError(hold)


def _arguments_of(tool: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, object]:
    """Arguments by name, as a model would have written them."""
    try:
        signature = inspect.signature(tool)
        bound = signature.bind(*args, **kwargs).arguments
    except (TypeError, ValueError):
        # The tool is about to refuse them itself, or has no signature to read.
        return {"args": args, **kwargs}
    named: dict[str, object] = {}
    for position, (name, value) in enumerate(bound.items()):
        if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            named.update(value)
        elif not (position == 0 and name in ("self", "cls")):
            named[name] = value
    return {name: value for name, value in named.items() if not is_a(value, *_CONTEXTS)}
