"""One HTTP exchange on one connection, with a deadline and a cap on the size of the reply.

It never raises for what a server or the network does, and it follows no redirect. aiohttp is imported on
first use, to keep start-up short.
"""

import asyncio
import os
import ssl
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from .errors import SetupError
from .hosts import is_loopback
from .streams.base import Assembler
from .streams.readers import Fault, Reader, StreamReader, WholeReader, reader_for

if TYPE_CHECKING:
    from aiohttp import ClientResponse

_HEADERS = {"content-type": "application/json", "accept-encoding": "gzip", "user-agent": "darkforest"}
_INFLATED_AT_ONCE = 64 * 1024
# How long the end of a response is awaited after a stream's last event, so that the connection can be kept.
_LINGER_S = 0.1
# Moving a deadline costs as much as reading a piece. So it is put this share of the timeout too late, and serves
# for the pieces that follow within that time.
_DEADLINE_SLACK = 0.01


@dataclass(slots=True)
class Exchange:
    """What came back. `fault` says why that is not a whole response. Nothing here is scrubbed of keys."""

    sent: bool = False
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict[str, str])  # by lower-case name
    text: str = ""  # of a stream, the body that was assembled from it
    fault: str | None = None
    error: str = ""
    streamed: bool = False
    first_piece_s: float | None = None  # a body that is not streamed is one piece


class Connection:
    def __init__(self, url: str) -> None:
        from .client import Client

        proxy = proxy_for(url)
        encrypted = any(address.lower().startswith("https") for address in (url, proxy or ""))
        self._client = Client(_ssl_context() if encrypted else None, proxy)

    async def close(self) -> None:
        await self._client.close()

    async def exchange(
        self,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        timeout_s: float,
        max_bytes: int,
        assembler: type[Assembler] | None = None,
        whole_reply_deadline: bool = True,
    ) -> Exchange:
        """POST `body`, or GET without one. With an `assembler`, the response may be a stream of its format."""
        from .client import ERRORS, describe, lacks_handles

        fields = _HEADERS | {name.lower(): value for name, value in headers.items()}
        download = _Download(timeout_s, max_bytes, assembler, whole_reply_deadline)
        response = fault = None
        try:
            async with download.deadline:
                response = await self._client.send(url, fields, body)
                await download.read(response)
            if download.reader.ended:
                with suppress(*ERRORS):
                    async with asyncio.timeout(_LINGER_S):
                        await response.content.readany()
        except zlib.error:
            fault = Fault("no_completion", "the body cannot be decompressed")
        except ERRORS as error:
            if download.deadline.expired():
                fault = Fault("timeout", download.describe_timeout())
            elif lacks_handles(error):
                return Exchange(self._client.sent, fault="no_file_handles", error=describe(error))
            else:
                fault = Fault("connection_cut", describe(error))
        finally:
            if response is None or not response.content.is_eof():
                self._client.abort()
            if response is not None:
                response.release()

        result = download.result
        result.sent, result.text = self._client.sent, download.reader.text()
        if fault := fault or download.reader.fault:
            result.fault, result.error = fault.cause if result.sent else "unreachable", fault.detail
        return result


class _Download:
    """The reading of one response. Each piece of a stream moves the deadline, unless that is for the whole."""

    def __init__(
        self, timeout_s: float, max_bytes: int, assembler: type[Assembler] | None, whole_reply_deadline: bool
    ) -> None:
        self.result = Exchange()
        self.reader: Reader = WholeReader(max_bytes)
        self.deadline = asyncio.timeout(timeout_s)
        self._timeout_s, self._max_bytes, self._assembler = timeout_s, max_bytes, assembler
        self._deadline_moves = not whole_reply_deadline
        self._now = asyncio.get_running_loop().time
        self._started = self._now()

    async def read(self, response: "ClientResponse") -> None:
        result = self.result
        result.status = response.status
        result.headers = {name.lower(): value for name, value in response.headers.items()}
        compressed = result.headers.get("content-encoding", "").lower() in ("gzip", "deflate")
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if compressed else None
        chunk = await response.content.readany()
        assembler = self._assembler if 200 <= response.status < 300 else None
        content_type = result.headers.get("content-type", "")
        reader = self.reader = reader_for(assembler, content_type, chunk, self._max_bytes)
        result.streamed = isinstance(reader, StreamReader)
        while chunk:
            before = reader.pieces
            reader.count_download(len(chunk))
            for data in _inflated(inflater, chunk) if inflater else (chunk,):
                reader.feed(data)
                if reader.fault or reader.ended:
                    break
            if reader.pieces > before:
                self._progress()
            if reader.fault:
                return
            chunk = b"" if reader.ended else await response.content.readany()
        reader.close()
        if reader.pieces or not result.streamed:
            self._note_first_piece()

    def describe_timeout(self) -> str:
        if self._deadline_moves and self.reader.pieces:
            return f"the reply stalled for {self._timeout_s:g} s"
        return f"nothing complete after {self._timeout_s:g} s"

    def _progress(self) -> None:
        self._note_first_piece()
        due = self._now() + self._timeout_s
        if self._deadline_moves and due > (self.deadline.when() or 0):
            self.deadline.reschedule(due + _DEADLINE_SLACK * self._timeout_s)

    def _note_first_piece(self) -> None:
        if self.result.first_piece_s is None:
            self.result.first_piece_s = self._now() - self._started


def _inflated(inflater: "zlib._Decompress", chunk: bytes) -> Iterator[bytes]:  # pyright: ignore[reportPrivateUsage]
    """In parts, since a chunk inflated whole can be a thousand times its size."""
    while True:
        data = inflater.decompress(chunk, _INFLATED_AT_ONCE)
        yield data
        if len(data) < _INFLATED_AT_ONCE:
            return
        chunk = inflater.unconsumed_tail


def proxy_for(url: str) -> str | None:
    if is_loopback(url):
        return None
    from urllib.parse import urlsplit
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@cache
def _ssl_context() -> ssl.SSLContext:
    """Loading certificates is slow, so it is done once, and not at all for plain HTTP."""
    try:
        context = _trusting_context()
    except OSError as error:
        raise SetupError(
            f"certificates cannot be loaded ({error}): check SSL_CERT_FILE and SSL_CERT_DIR"
        ) from None
    context.set_alpn_protocols(["http/1.1"])
    return context


def _trusting_context() -> ssl.SSLContext:
    """The certificates that the environment names, or else the system's, as in the providers' SDKs."""
    if file := os.environ.get("SSL_CERT_FILE"):
        return ssl.create_default_context(cafile=file)
    if folder := os.environ.get("SSL_CERT_DIR"):
        return ssl.create_default_context(capath=folder)
    if sys.platform not in ("darwin", "win32") and ssl.get_default_verify_paths().cafile:
        # truststore would load this same file again for every connection.
        return ssl.create_default_context()
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
