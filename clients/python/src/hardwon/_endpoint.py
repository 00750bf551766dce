"""Where a server is."""

from __future__ import annotations

import ipaddress
import re
from dataclasses import dataclass, field

import httpx

from .errors import InputError


@dataclass(frozen=True)
class Endpoint:
    """A server's URL, and the token for it."""

    url: str
    token: str = field(repr=False)

    def __post_init__(self) -> None:
        # Neither is quoted, since either may hold a secret.
        try:
            url = httpx.URL(self.url)
        except httpx.InvalidURL:
            raise InputError("The server's URL is not valid.") from None
        if not url.host or url.userinfo or url.query or url.fragment:
            raise InputError("A server's URL is a host, and perhaps a port and a path. Give the token apart from it.")
        if not re.fullmatch(r"[!-~]+", self.token):
            raise InputError("A server needs a token, in printable ASCII. Pass token=, or set HARDWON_TOKEN.")

    @property
    def destination(self) -> str:
        """It includes the token, since an outcome sent with another token would count for another source."""
        return f"{self.url.rstrip('/')} {self.token}"

    @property
    def is_secure(self) -> bool:
        """Whether it is reached over TLS."""
        return httpx.URL(self.url).scheme == "https"

    @property
    def is_loopback(self) -> bool:
        """Whether the server is on this machine."""
        host = httpx.URL(self.url).host.rstrip(".")
        try:
            address = ipaddress.ip_address(host.removeprefix("::ffff:"))
        except ValueError:
            return host == "localhost" or host.endswith(".localhost")
        return address.is_loopback or address.is_unspecified
