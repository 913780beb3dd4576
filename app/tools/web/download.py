"""Getting one page, within limits of time and size, from addresses that have been checked."""

import asyncio
import importlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urljoin, urlsplit

import roost
from roost.app.config.files import MIB
from roost.app.config.units import size_label
from roost.app.model.route import client_options
from roost.app.tools.errors import ToolError
from roost.app.tools.web.addresses import is_private, split_url

if TYPE_CHECKING:
    import httpx2

LARGEST_PAGE = 10 * MIB
_SECONDS = 60
_MOST_REDIRECTS = 10
_HEADERS = {
    "user-agent": f"Roost/{roost.__version__}",
    "accept": "text/markdown, text/html;q=0.9, */*;q=0.8",
}


class Download(NamedTuple):
    url: str
    data: bytes
    media_type: str
    charset: str | None


class Moved(NamedTuple):
    """A redirect to another server, which the user's rules have not judged."""

    url: str


def upgraded(url: str) -> str:
    """HTTPS, except for this machine and its network, where servers seldom have a certificate."""
    parts = split_url(url, ("https", "http"))
    if parts.scheme == "http" and not is_private(parts.hostname or ""):
        parts = parts._replace(scheme="https", netloc=parts.netloc.removesuffix(":80"))
    return parts._replace(fragment="").geturl()


async def download(url: str, addresses: Sequence[str], env: Mapping[str, str]) -> Download | Moved:
    await asyncio.to_thread(importlib.import_module, "httpx2")
    import httpx2

    server, timeout = urlsplit(url).netloc, httpx2.Timeout(None, connect=10)
    options = await asyncio.to_thread(client_options, url, env, may_upgrade=True)
    try:
        async with (
            asyncio.timeout(_SECONDS),
            httpx2.AsyncClient(**options, timeout=timeout) as client,
        ):
            for _ in range(_MOST_REDIRECTS):
                found = await _get(client, url, () if options["proxy"] else addresses)
                if isinstance(found, Download) or not _is_on(found.url, server):
                    return found
                url = upgraded(found.url)
    except TimeoutError:
        raise ToolError(f"{server} took over {_SECONDS} s.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ToolError(f"Cannot fetch from {server}: {str(error) or 'timed out'}") from None
    raise ToolError(f"{server} redirected more than {_MOST_REDIRECTS} times.")


def _is_on(url: str, server: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme in ("http", "https") and parts.netloc.lower() == server.lower()


async def _get(
    client: "httpx2.AsyncClient", url: str, addresses: Sequence[str]
) -> Download | Moved:
    import httpx2

    named = httpx2.URL(url)
    request = client.stream(
        "GET",
        named.copy_with(host=addresses[0]) if addresses else named,
        headers={**_HEADERS, "host": named.netloc.decode()},
        extensions={"sni_hostname": named.raw_host.decode()} if addresses else None,
    )
    try:
        async with request as response:
            return await _read(url, response)
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        if len(addresses) <= 1:
            raise
    return await _get(client, url, addresses[1:])


async def _read(url: str, response: "httpx2.Response") -> Download | Moved:
    if response.has_redirect_location:
        return Moved(urljoin(url, response.headers["location"]))
    if not response.is_success:
        raise ToolError(f"{url} answered {response.status_code} {response.reason_phrase}.")
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > LARGEST_PAGE:
            raise ToolError(f"{url} is larger than the limit of {size_label(LARGEST_PAGE)}.")
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    return Download(url, bytes(data), media_type, response.charset_encoding)
