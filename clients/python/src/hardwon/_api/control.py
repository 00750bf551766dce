"""The state of the memory as a whole."""

from __future__ import annotations

from .._request import Plan
from ..models import Checkpoint, Explanation, Identity, Rebuilt, Rollback, Status
from .section import Mode, Section, operation, segment


class ControlOperations(Section[Mode]):
    """Overview, freezing and checkpoints. They cover the memory's scope if it names one, else all within reach."""

    @operation
    def me(self) -> Plan[Identity]:
        """Who the token speaks as, and in which scope. Call it to fail early on a wrong URL or token."""
        return self._get("/v1/me", Identity)

    @operation
    def status(self) -> Plan[Status]:
        """What the memory holds."""
        return self._get("/v1/status", Status)

    @operation
    def why(self, id: str) -> Plan[Explanation]:
        """The evidence behind any id that Hardwon has shown."""
        return self._get(f"/v1/why/{segment(id)}", Explanation)

    @operation
    def freeze(self) -> Plan[None]:
        """Stops all learning, in every scope. Answering, retiring and forgetting go on."""
        return self._post("/v1/freeze", None)

    @operation
    def resume(self) -> Plan[None]:
        """Learns again. What arrived meanwhile stays out."""
        return self._post("/v1/resume", None)

    @operation
    def checkpoint(self, name: str) -> Plan[Checkpoint]:
        """Names the present state."""
        return self._post("/v1/checkpoints", Checkpoint, {"name": name})

    @operation
    def checkpoints(self) -> Plan[list[Checkpoint]]:
        """Every checkpoint, oldest first."""
        return self._get("/v1/checkpoints", list[Checkpoint])

    @operation
    def rollback(self, name: str, *, preview: bool = False) -> Plan[Rollback]:
        """Returns to a checkpoint. With `preview`, only tells what would change."""
        return self._post("/v1/rollback", Rollback, {"name": name, "preview": preview}, timeout=None)

    @operation
    def undo_rollback(self, *, preview: bool = False) -> Plan[Rollback]:
        """Brings back what the latest rollback removed."""
        return self._post("/v1/rollback/undo", Rollback, {"preview": preview}, timeout=None)

    @operation
    def rebuild(self) -> Plan[Rebuilt]:
        """Derives everything afresh from the ledger."""
        return self._post("/v1/rebuild", Rebuilt, timeout=None)
