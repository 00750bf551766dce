"""HTTP, blocking and asynchronous. The only place where the two differ."""

from __future__ import annotations

import asyncio
import ssl
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, closing, contextmanager
from typing import IO, Any

import httpx

from ._endpoint import Endpoint
from ._local import LocalServer
from ._request import TIMEOUT_S, Request, error_of
from .errors import StoreError

_CHUNK_BYTES = 1 << 16


class Transport:
    """Sends requests to one server, from any thread or event loop."""

    def __init__(self, server: Endpoint | LocalServer) -> None:
        self._server = server
        self.is_local = isinstance(server, LocalServer)
        #: Only a process with the same destination may send the outcomes that wait.
        self.destination = server.destination
        self._is_closed = False
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._lock = threading.Lock()
        self._client: httpx.Client | None = None
        # An asynchronous connection belongs to the loop that made it.
        self._async_clients: dict[asyncio.AbstractEventLoop, httpx.AsyncClient] = {}

    def after_fork(self) -> None:
        """Leaves the parent its connections."""
        self._start_afresh()
        if isinstance(self._server, LocalServer):
            self._server.after_fork()

    def endpoint(self) -> Endpoint:
        """Where the server is. A local one is started by the first use."""
        return self._server.start() if isinstance(self._server, LocalServer) else self._server

    def send(self, request: Request) -> Any:
        """The answer to a request."""
        with self.stream(request) as chunks:
            if request.into is None:
                return request.read(b"".join(chunks))
            request.into.writelines(chunks)
        return None

    async def asend(self, request: Request) -> Any:
        """The answer to a request."""
        async with self.astream(request) as chunks:
            if request.into is None:
                return request.read(b"".join([chunk async for chunk in chunks]))
            async for chunk in chunks:
                await asyncio.to_thread(request.into.write, chunk)
        return None

    @contextmanager
    def stream(self, request: Request) -> Iterator[Iterator[bytes]]:
        """The body of a successful answer, as it arrives."""
        with self._lock:
            self._require_open()
            client = self._client = self._client or httpx.Client(**self._settings(httpx.HTTPTransport))
        with _network_errors(client):
            response = client.send(_build(client, request, request.body), stream=True)

        def chunks() -> Iterator[bytes]:
            with _network_errors(client):
                yield from response.iter_bytes()

        with closing(response):
            if not response.is_success:
                raise error_of(response, b"".join(chunks()))
            yield chunks()

    @asynccontextmanager
    async def astream(self, request: Request) -> AsyncIterator[AsyncIterator[bytes]]:
        """The body of a successful answer, as it arrives."""
        self._require_open()
        loop = asyncio.get_running_loop()
        client = self._async_clients.get(loop) or await asyncio.to_thread(self._async_client_for, loop)
        content = request.body if isinstance(request.body, bytes | None) else _chunks_of(request.body)
        with _network_errors(client):
            response = await client.send(_build(client, request, content), stream=True)

        async def chunks() -> AsyncIterator[bytes]:
            with _network_errors(client):
                async for chunk in response.aiter_bytes():
                    yield chunk

        async with aclosing(response):
            if not response.is_success:
                raise error_of(response, b"".join([chunk async for chunk in chunks()]))
            yield chunks()

    def close(self) -> None:
        """Closes the blocking connections, and stops a local server."""
        with self._lock:
            self._is_closed = True
        if self._client:
            self._client.close()
        if isinstance(self._server, LocalServer):
            self._server.stop()

    async def leave_loop(self) -> None:
        """Closes the running loop's connections."""
        if client := self._async_clients.pop(asyncio.get_running_loop(), None):
            await client.aclose()

    def _async_client_for(self, loop: asyncio.AbstractEventLoop) -> httpx.AsyncClient:
        with self._lock:
            self._require_open()
            clients = {each: client for each, client in list(self._async_clients.items()) if not each.is_closed()}
            if loop not in clients:
                clients[loop] = httpx.AsyncClient(**self._settings(httpx.AsyncHTTPTransport))
            self._async_clients = clients
            return clients[loop]

    def _settings(self, direct: type[httpx.HTTPTransport | httpx.AsyncHTTPTransport]) -> dict[str, Any]:
        endpoint = self.endpoint()
        # Loading the usual authorities costs more than many checks. Without TLS, a context that trusts none will do.
        verify = endpoint.is_secure or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return {
            "base_url": endpoint.url,
            "headers": {"authorization": f"Bearer {endpoint.token}"},
            "follow_redirects": False,
            # Given a transport, httpx takes no proxy from the environment.
            "transport": direct(verify=verify) if endpoint.is_loopback else None,
        }

    def _require_open(self) -> None:
        if self._is_closed:
            raise StoreError("The memory is closed.")


def _build(client: httpx.Client | httpx.AsyncClient, request: Request, content: Any) -> httpx.Request:
    kind = "application/json" if isinstance(content, bytes) else "application/x-ndjson"
    return client.build_request(
        request.method,
        request.path,
        params=request.query,
        content=content,
        headers=None if content is None else {"content-type": kind},
        timeout=httpx.Timeout(request.timeout, connect=request.timeout or TIMEOUT_S),
    )


@contextmanager
def _network_errors(client: httpx.Client | httpx.AsyncClient) -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        cause = str(error) or type(error).__name__
        raise StoreError(f"The server at {client.base_url} did not answer: {cause}") from error


async def _chunks_of(file: IO[bytes]) -> AsyncIterator[bytes]:
    while chunk := await asyncio.to_thread(file.read, _CHUNK_BYTES):
        yield chunk
