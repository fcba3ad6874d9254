"""The HTTP client that the SDKs are given: a request goes straight to aiohttp.

It follows no redirect, adds no authentication of its own, and reads each reply whole.
"""

import functools
import os
import ssl
import urllib.request
from collections.abc import Callable
from typing import Any

import aiohttp
import httpx2
import yarl

MOST_REPLY_BYTES = 64 * 2**20
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=20)
_IDLE_SECONDS = 30
_ENCODINGS = {"accept-encoding": "gzip, deflate"}

HeaderRule = Callable[[httpx2.Headers], dict[str, str]]
_url = functools.lru_cache(maxsize=32)(yarl.URL)


class TooLargeError(httpx2.TransportError):
    def __init__(self) -> None:
        super().__init__(f"a reply of over {MOST_REPLY_BYTES >> 20} MB")


class _WholeResponse(httpx2.Response):
    """The body is already read and unpacked, which httpx2 would do again."""

    def __init__(self, reply: aiohttp.ClientResponse, body: bytes, request: httpx2.Request) -> None:
        headers = httpx2.Headers(reply.raw_headers, encoding="iso-8859-1")
        stream = httpx2.ByteStream(body)
        super().__init__(reply.status, headers=headers, stream=stream, request=request)
        self._body = body
        self.is_closed = self.is_stream_consumed = True

    @property
    def content(self) -> bytes:
        return self._body

    async def aread(self) -> bytes:
        return self._body


class HttpClient(httpx2.AsyncClient):
    """For one address. `rule` turns the SDK's headers into those that are sent."""

    def __init__(self, address: str, rule: HeaderRule) -> None:
        self._aiohttp = _Aiohttp(httpx2.URL(address), rule)
        super().__init__(transport=self._aiohttp, trust_env=False)

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        return await self._aiohttp.handle_async_request(request)


class _Aiohttp(httpx2.AsyncBaseTransport):
    def __init__(self, address: httpx2.URL, rule: HeaderRule) -> None:
        self._rule = rule
        self._headers: dict[str, dict[str, str]] = {}  # by method, as nothing else changes them
        proxy = proxy_for(address)
        self._proxy = yarl.URL(proxy) if proxy else None
        # Loading the certificates takes as long as a hundred calls.
        is_secure = "https" in (address.scheme, self._proxy and self._proxy.scheme)
        connector = aiohttp.TCPConnector(
            limit=0,  # the caller limits
            keepalive_timeout=_IDLE_SECONDS,
            ssl=_certificates() if is_secure else True,
        )
        # aiohttp would unpack by stricter rules, and lose the status of a reply that breaks them.
        self._session = aiohttp.ClientSession(
            connector=connector, timeout=_TIMEOUT, auto_decompress=False
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method not in self._headers:
            self._headers[request.method] = self._rule(request.headers) | _ENCODINGS
        try:
            async with self._session.request(
                request.method,
                _url(str(request.url)),
                headers=self._headers[request.method],
                data=request.read() or None,
                allow_redirects=False,
                proxy=self._proxy,
                server_hostname=request.extensions.get("sni_hostname"),
            ) as reply:
                body = await _read(reply.content)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            raise httpx2.TransportError(str(error), request=request) from error
        if "content-encoding" in reply.headers:
            body = _unpacked(body, ", ".join(reply.headers.getall("content-encoding")))
        return _WholeResponse(reply, body, request)

    async def aclose(self) -> None:
        await self._session.close()


async def _read(stream: aiohttp.StreamReader) -> bytes:
    chunks, size = [], 0
    while chunk := await stream.readany():
        size += len(chunk)
        if size > MOST_REPLY_BYTES:
            raise TooLargeError
        chunks.append(chunk)
    return b"".join(chunks)


def _unpacked(body: bytes, encodings: str) -> bytes:
    """A body that will not unpack is left as it came: a relay may have unpacked it already."""
    whole, headers = bytearray(), {b"content-encoding": encodings.encode("ascii", "replace")}
    try:
        packed = httpx2.Response(200, headers=headers, stream=httpx2.ByteStream(body))
        for chunk in packed.iter_bytes():
            whole += chunk
            if len(whole) > MOST_REPLY_BYTES:
                raise TooLargeError
    except httpx2.DecodingError:
        return body
    return bytes(whole)


def proxy_for(address: httpx2.URL) -> str | None:
    """The proxy that the environment names for this address, by httpx2's rules."""
    try:
        from httpx2._utils import URLPattern, get_environment_proxies
    except ImportError:
        # The names are private. Python's own rules differ only on rare forms of NO_PROXY.
        named = {} if urllib.request.proxy_bypass(address.host) else urllib.request.getproxies()
        proxy = named.get(address.scheme) or named.get("all")
    else:
        rules = {URLPattern(key): proxy for key, proxy in get_environment_proxies().items()}
        proxy = next((rules[rule] for rule in sorted(rules) if rule.matches(address)), None)
    if not proxy:
        return None
    url = httpx2.URL(proxy if "://" in proxy else f"http://{proxy}")
    httpx2.Proxy(url)  # refuses an unknown scheme
    if max(url.username + url.password, default="") > "\xff":
        raise ValueError("the proxy's user name or password has a character outside Latin-1")
    return str(url)


def _certificates() -> ssl.SSLContext:
    """httpx2 reads SSL_CERT_FILE and SSL_CERT_DIR; many set only the variable of another tool."""
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    if bundle and not os.environ.get("SSL_CERT_FILE"):
        return ssl.create_default_context(cafile=bundle)
    return httpx2.create_ssl_context()
