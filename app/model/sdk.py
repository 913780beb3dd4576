"""Every call to the Anthropic SDK. Importing it is slow; see `client.load_sdk`."""

import json
import ssl
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import Any, cast

import anthropic
import httpx2

from roost.app.model.failures import Kind, ModelError, api_failure
from roost.app.model.request import Body
from roost.app.model.route import Route, with_identity
from roost.app.model.sdk_sending import HttpClient, payload_of, send_in_pieces

_LARGEST_ERROR = 64 << 10
# The pool polls every idle connection at each request, and the SDK would keep a hundred.
_CONNECTIONS = httpx2.Limits(max_connections=1000, max_keepalive_connections=20)


@lru_cache(maxsize=64)
def client_for(route: Route) -> anthropic.AsyncAnthropic:
    """Slow the first time, because it reads the system's certificates."""
    is_secure = "https://" in f"{route.url} {route.proxy}"
    http = HttpClient(
        trust_env=False,
        follow_redirects=False,
        proxy=route.proxy,
        limits=_CONNECTIONS,
        event_hooks={"request": [partial(_prepare, route)], "response": [_raise_refusal]},
        verify=with_identity(route) if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )
    options: dict[str, Any] = {
        "base_url": route.url,
        "http_client": http,
        "timeout": httpx2.Timeout(route.read_timeout, connect=10),
        "max_retries": 0,
        "open_telemetry": False,
    }
    if route.cloud:
        from roost.app.model.sdk_clouds import cloud_client

        return cast(anthropic.AsyncAnthropic, cloud_client(route.cloud, route, options))
    return anthropic.AsyncAnthropic(
        # Given no credential, the SDK would look for one on disk.
        auth_token=route.secret or "none",
        default_headers={"x-api-key": route.secret} if route.secret and route.is_api_key else {},
        **options,
    )


async def _prepare(route: Route, request: httpx2.Request) -> None:
    # The clouds' clients insist on a credential, and write it over the user's header.
    if route.authorization:
        request.headers["authorization"] = route.authorization
    elif route.authorization is not None:
        request.headers.pop("authorization", None)
    send_in_pieces(request)


class _Refusal(anthropic.AnthropicError):
    """The SDK passes its own kind of error on untouched."""

    def __init__(self, failure: ModelError) -> None:
        self.failure = failure


async def _raise_refusal(response: httpx2.Response) -> None:
    """The SDK would read an error to its end, and hold the loop to import a class for each kind."""
    if response.is_success:
        return
    start = bytearray()
    async for chunk in response.aiter_bytes():
        start += chunk
        if len(start) > _LARGEST_ERROR:
            break
    body: Any = start[:_LARGEST_ERROR].decode(errors="replace").strip()
    with suppress(ValueError, RecursionError):
        body = json.loads(body)
    raise _Refusal(api_failure(body, response.status_code, response.headers))


async def stream(route: Route, body: Body, headers: dict[str, str]) -> AsyncGenerator[bytes, None]:
    """The raw events of a reply. The SDK's own parsing costs five times the CPU."""
    with _translated_errors(route):
        with payload_of(body, route) as payload:
            response = await client_for(route).post(
                "/v1/messages",
                cast_to=httpx2.Response,
                options={"headers": {"content-type": "application/json", **headers}},
                stream=True,
                **payload,
            )
        response = response if isinstance(response, httpx2.Response) else response.response
        try:
            if "event-stream" not in (kind := response.headers.get("content-type", "nothing")):
                message = f"{route.url} answered with {kind}, not a Messages stream. Check the URL."
                raise ModelError(Kind.FATAL, message)
            async for chunk in response.aiter_bytes():
                yield chunk
        finally:
            await response.aclose()


async def list_models(route: Route, headers: dict[str, str]) -> list[dict[str, Any]]:
    with _translated_errors(route):
        page = await client_for(route).models.list(limit=1000, timeout=3, extra_headers=headers)
    return [model.to_dict(mode="json", warnings=False) for model in page.data]


@contextmanager
def _translated_errors(route: Route) -> Iterator[None]:
    server = httpx2.URL(route.url).netloc.decode()
    try:
        yield
    except _Refusal as refusal:
        raise refusal.failure from None
    except (anthropic.APIConnectionError, httpx2.TransportError) as error:
        causes = list(_causes(error))
        if doubt := next((c for c in causes if isinstance(c, ssl.SSLCertVerificationError)), None):
            advice = "To trust a private authority, name its file in NODE_EXTRA_CA_CERTS."
            message = f"The certificate of {server} was refused: {doubt.verify_message}. {advice}"
            raise ModelError(Kind.FATAL, message) from None
        if any(isinstance(cause, httpx2.ReadTimeout) for cause in causes):
            message = f"{server} sent nothing for {route.read_timeout:g} s."
        elif any(isinstance(c, (httpx2.RemoteProtocolError, httpx2.ReadError)) for c in causes):
            message = f"The connection to {server} broke."
        else:
            proxy = f" through {httpx2.URL(route.proxy).netloc.decode()}" if route.proxy else ""
            message = f"Cannot reach {server}{proxy}: {_in_words(causes)}."
            if any(isinstance(c, httpx2.ProxyError) and str(c).startswith("4") for c in causes):
                raise ModelError(Kind.FATAL, f"{message} Check HTTPS_PROXY.") from None
        raise ModelError(Kind.TRANSIENT, message) from None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _in_words(causes: list[BaseException]) -> str:
    if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        return "connection refused"
    if any(isinstance(cause, httpx2.TimeoutException) for cause in causes):
        return "timed out"
    return next(str(cause) for cause in reversed(causes) if str(cause)).rstrip(".")
