"""Sends requests through the official SDKs, and hands back the raw reply.

The SDKs retry nothing and parse nothing: an error inside HTTP 200, or an HTML page, must reach us
as it was sent.
"""

import asyncio
import functools
import os
import re
import ssl
from collections.abc import AsyncIterator, Mapping
from typing import Any, NamedTuple

import aiohttp
import httpx2

from samehand.routes.catalog import Route
from samehand.routes.faults import excerpt
from samehand.routes.question import Cause
from samehand.routes.readings import Fault

MOST_REPLY_BYTES = 64 * 2**20
_CONNECT_SECONDS = 20
_SHORTEST_REAL_KEY = 10
# The SDKs add facts about the machine, and headers from variables meant for another host.
_KEPT_HEADERS = {
    "accept", "accept-encoding", "anthropic-version", "content-length", "content-type", "host",
    "user-agent",
}  # fmt: skip
_ACCOUNT_HEADERS = {"openai-organization", "openai-project"}


class Response(NamedTuple):
    status: int
    body: str
    headers: Mapping[str, str]


class _TooLargeError(Exception):
    pass


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MOST_REPLY_BYTES:
                raise _TooLargeError
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


class Transport:
    def __init__(self, route: Route) -> None:
        self._route, self._key = route, route.key()
        is_openai = route.kind == "openai" and route.at_vendor
        self._kept = _KEPT_HEADERS | (_ACCOUNT_HEADERS if is_openai else set())
        self._client: Any = None

    async def post(self, body: bytes, seconds: float) -> Response | Fault:
        path = "/v1/messages" if self._route.wire == "anthropic" else "/chat/completions"
        return await self._send("post", path, seconds, content=body)

    async def get(self, path: str, seconds: float) -> Response | Fault:
        return await self._send("get", path, seconds)

    async def close(self) -> None:
        if self._client is not None:
            await self._client.close()
            self._client = None

    async def _send(self, method: str, path: str, seconds: float, **more: Any) -> Response | Fault:
        try:
            self._client = self._client or self._connect()
        except (OSError, ValueError, httpx2.InvalidURL) as error:
            said = _without_passwords(f"Cannot use the proxy or certificate variables: {error}")
            return Fault(Cause.ROUTE_STOPPED, said, stops="route")
        try:
            # One deadline for all of it: a server that drips spaces defeats a read timeout.
            async with asyncio.timeout(seconds):
                send = getattr(self._client, method)
                response = await send(self._route.url + path, cast_to=httpx2.Response, **more)
        except TimeoutError:
            message = f"no whole reply within {seconds:g} seconds"
            return Fault(Cause.TRANSPORT, message, retry=True, maybe_billed=True, timed_out=True)
        except self._status_error as error:
            response = error.response
        except (self._sdk_error, httpx2.HTTPError, aiohttp.ClientError, _TooLargeError) as error:
            return self._connection_fault(error)
        text = response.content.decode("utf-8-sig", "replace")
        # A placeholder key, such as "none" or "ollama", is also a word in real replies.
        if response.status_code != 200 or len(self._key or "") >= _SHORTEST_REAL_KEY:
            text = self._scrub(text)
        return Response(response.status_code, text, response.headers)

    def _connect(self) -> Any:
        sdk: Any
        client: Any
        if self._route.wire == "anthropic":
            import anthropic

            sdk, client, more = anthropic, anthropic.AsyncAnthropic, {"open_telemetry": False}
        else:
            import openai

            sdk, client, more = openai, openai.AsyncOpenAI, {}
        self._status_error: Any = sdk.APIStatusError
        self._sdk_error: Any = sdk.APIError
        http = sdk.DefaultAioHttpClient(
            verify=_certificates(),
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=0, keepalive_expiry=30),  # 0: the caller limits
            event_hooks={"request": [self._set_headers], "response": [self._bound]},
        )
        kept = self._kept | {"authorization"}

        class Lean(client):  # type: ignore[misc]
            """Building the headers that the hook drops would be a tenth of a call's CPU."""

            @functools.cached_property
            def default_headers(self) -> dict[str, Any]:
                usual = {**super().default_headers, "User-Agent": "samehand"}
                return {name: value for name, value in usual.items() if name.lower() in kept}

        return Lean(
            api_key="set-in-the-request-hook",
            base_url=self._route.url,
            http_client=http,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            **more,
        )

    async def _set_headers(self, request: httpx2.Request) -> None:
        headers = {name: value for name, value in request.headers.items() if name in self._kept}
        if self._key:
            headers["authorization"] = f"Bearer {self._key}"
            if self._route.wire == "anthropic" and not self._route.at_vendor:
                headers["x-api-key"] = self._key  # relays still read the older header
        if self._route.kind == "openrouter":
            headers["x-openrouter-metadata"] = "enabled"
        request.headers = httpx2.Headers(headers)

    async def _bound(self, response: httpx2.Response) -> None:
        response.stream = _Bounded(response.stream)

    def _connection_fault(self, error: BaseException) -> Fault:
        causes = [error]
        while causes[-1].__cause__ is not None:
            causes.append(causes[-1].__cause__)
        said = excerpt(_without_passwords(self._scrub(str(causes[-1]) or repr(causes[-1]))))

        def caused_by(*kinds: type) -> bool:
            return any(isinstance(cause, kinds) for cause in causes)

        if caused_by(_TooLargeError):
            return Fault(
                Cause.TRANSPORT, f"a reply of over {MOST_REPLY_BYTES >> 20} MB", maybe_billed=True
            )
        if caused_by(ssl.SSLCertVerificationError):
            message = f"The certificate is not trusted ({said}). Name your CA in SSL_CERT_FILE"
            return Fault(Cause.ROUTE_STOPPED, message, stops="route")
        if caused_by(
            aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, httpx2.ProxyError
        ):
            by_proxy = caused_by(aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError)
            message = f"cannot connect to {self._route.url}{' by the proxy' * by_proxy}: {said}"
            return Fault(Cause.TRANSPORT, message, retry=True, unreachable=True)
        message = f"the connection was lost: {said}"
        return Fault(Cause.TRANSPORT, message, retry=True, maybe_billed=True)

    def _scrub(self, text: str) -> str:
        """Some servers quote the key back."""
        if self._key and len(self._key) > 3:
            for spelling in (self._key, self._key.replace("/", "\\/")):
                text = text.replace(spelling, "[key]")
        return text


def _certificates() -> ssl.SSLContext | bool:
    """httpx2 reads SSL_CERT_FILE and SSL_CERT_DIR; many set only the variable of another tool."""
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    if bundle and not os.environ.get("SSL_CERT_FILE"):
        return ssl.create_default_context(cafile=bundle)
    return True


def _without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/@\s]*@", "", text)
