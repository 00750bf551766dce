"""Methods that take other arguments than the fields of their operation."""

from __future__ import annotations

from collections.abc import Sequence

from .._request import Plan
from ..models import Edit, Knowledge, Policy, ReviewAction
from .generated import TrustOperations
from .section import Mode, Section, operation, segment


class ReviewOperations(Section[Mode]):
    """A reviewer's changes are one `Edit`, which is also how an item's history shows them."""

    @operation
    def review(
        self, id: str, action: ReviewAction, *, edit: Edit | None = None, supersedes: Sequence[str] | None = None
    ) -> Plan[Knowledge]:
        """Promote, reject or edit an item, or undo its last review. A promotion supersedes its conflicts."""
        fields = {"action": action, "supersedes": supersedes, **vars(edit or Edit())}
        return self._post(f"/v1/knowledge/{segment(id)}/review", Knowledge, fields)


class TrustWithPolicy(TrustOperations[Mode]):
    """The operations on trust, where one method both reads and changes the policy."""

    @operation
    def policy(
        self, *, alpha: float | None = None, beta: float | None = None, threshold: float | None = None
    ) -> Plan[Policy]:
        """Get how far evidence moves trust, and the score that admits a source. Given numbers are changed first."""
        if alpha is None and beta is None and threshold is None:
            return self._get("/v1/trust/policy", Policy)
        return self._post("/v1/trust/policy", Policy, {"alpha": alpha, "beta": beta, "threshold": threshold})
