"""Which addresses a URL leads to, and whether they are on the public internet."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

from roost.app.tools.errors import ToolError

_LONGEST_URL = 4_000
_RESOLVE_SECONDS = 10
_NAT64 = ip_network("64:ff9b::/96")
# Azure's host agent has an address that looks public.
_CLOUD_HOSTS = {ip_address("168.63.129.16")}


def split_url(url: str, schemes: tuple[str, str]) -> SplitResult:
    """Refuses whatever two parsers might read differently, since rules see it before we connect."""
    try:
        parts = urlsplit(url)
        is_valid = bool(parts.hostname) and parts.port != 0
    except ValueError as error:
        raise ToolError(f"That is not a valid URL: {error}.") from None
    if parts.scheme not in schemes or not is_valid:
        raise ToolError(f"Give a whole URL that starts with {schemes[0]}:// or {schemes[1]}://.")
    if len(url) > _LONGEST_URL:
        raise ToolError(f"The URL is longer than the limit of {_LONGEST_URL:,} characters.")
    if not url.isprintable() or not parts.netloc.isascii() or set(parts.netloc) & set("@\\% "):
        raise ToolError("The host must be plain ASCII (punycode if need be), with no user name.")
    return parts


def literal_address(host: str) -> IPv4Address | IPv6Address | None:
    """`127.1` and `0x7f000001` are addresses too."""
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError):
        return IPv4Address(socket.inet_aton(host.rstrip(".")))
    return None


def is_private(host: str) -> bool:
    """Whether an address, or a name that needs no lookup, is off the public internet."""
    if (address := literal_address(host)) is None:
        return f".{host.rstrip('.')}".endswith(".localhost")
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if address.is_site_local:
            return True
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return not address.is_global or address.is_multicast or address in _CLOUD_HOSTS


async def resolve(host: str, *, has_proxy: bool) -> list[str]:
    """Connect to these and not to the name, which could lead elsewhere at a second lookup."""
    try:
        async with asyncio.timeout(_RESOLVE_SECONDS):
            found = await asyncio.get_running_loop().getaddrinfo(
                host, None, type=socket.SOCK_STREAM
            )
    except (OSError, UnicodeError):
        # Behind a proxy, often only the proxy can look names up.
        if has_proxy:
            return []
        raise ToolError(f"Cannot find the host {host}.") from None
    return list(dict.fromkeys(str(address[0]) for *_, address in found))
