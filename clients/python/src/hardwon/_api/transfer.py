"""Moving the ledger to and from a file."""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from .._request import Plan, Request
from ..models import Imported
from .section import Mode, Section, operation


class TransferOperations(Section[Mode]):
    """Export and import. Files are streamed, whatever their size."""

    @operation
    def export(self, path: str | os.PathLike[str]) -> Plan[None]:
        """Write the ledger as JSON Lines. The file appears whole or not at all, readable only by its user."""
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
        """Restore an export into an empty store, or with `source` take in someone else's behind the trust gate."""
        with open(path, "rb") as file:
            query = self._query(source=source)
            imported: Imported = yield Request("POST", "/v1/import", Imported, query=query, body=file, timeout=None)
        return imported
