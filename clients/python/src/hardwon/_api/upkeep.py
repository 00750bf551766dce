"""Moving and trimming the ledger."""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from .._request import Plan, Request, to_json
from ..models import Imported, Pruned
from .section import Mode, Section, operation


class UpkeepOperations(Section[Mode]):
    """Export, import and pruning. Files are streamed, whatever their size."""

    @operation
    def export(self, path: str | os.PathLike[str]) -> Plan[None]:
        """Writes the ledger as JSON Lines. The file appears whole or not at all, readable only by its user."""
        descriptor, partial = tempfile.mkstemp(dir=Path(path).parent, prefix=".hardwon-")
        try:
            with open(descriptor, "wb") as file:
                yield Request("GET", "/v1/export", query=self._query(), into=file)
            os.replace(partial, path)
        finally:
            with suppress(FileNotFoundError):
                os.remove(partial)

    @operation
    def import_(self, path: str | os.PathLike[str], *, source: str | None = None) -> Plan[Imported]:
        """Restores an export into an empty store, or with `source` takes in someone else's behind the trust gate."""
        with open(path, "rb") as file:
            query = self._query(source=source)
            imported: Imported = yield Request("POST", "/v1/import", Imported, query=query, body=file, timeout=None)
        return imported

    @operation
    def prune(self, *, days: int | None = None, preview: bool = False) -> Plan[Pruned]:
        """Drops old payloads that nothing cites."""
        return self._post("/v1/prune", Pruned, {"days": days, "preview": preview}, timeout=None)

    @operation
    def retention(self) -> Plan[int | None]:
        """The days for which a payload that nothing cites is kept, or `None` for until a `prune`."""
        return self._get("/v1/retention", int | None, key="days")

    @operation
    def set_retention(self, days: int | None) -> Plan[None]:
        """Changes the retention."""
        yield Request("POST", "/v1/retention", body=to_json({"days": days}))
