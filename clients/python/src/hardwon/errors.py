"""What the client raises."""

from __future__ import annotations

from .models import Advice


class HardwonError(Exception):
    """The base of every error here."""


class InputError(HardwonError, ValueError):
    """The input cannot be used. Nothing was changed."""


class NotFoundError(InputError):
    """Nothing in the token's scopes has that id or name."""


class ConflictError(InputError):
    """Someone has changed the item since the version that was given."""


class AccessError(HardwonError):
    """The token is missing, unknown or revoked, or its role or scopes do not allow the request."""


class StoreError(HardwonError):
    """The server could not be started or reached, or could not answer. A write may or may not have happened."""


class HoldError(HardwonError):
    """A guarded call was held, and did not run. The message is meant for the model."""

    def __init__(self, advice: Advice) -> None:
        super().__init__(advice)
        self.advice = advice

    def __str__(self) -> str:
        return self.advice.message
