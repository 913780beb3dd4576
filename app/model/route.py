"""How to reach a server, worked out from a session's environment rather than the process's."""

import ssl
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from roost.app.config.clouds import Cloud
from roost.app.config.env import number, switch
from roost.app.config.errors import RoostError
from roost.app.config.files import Stamp, stamp
from roost.app.model.cloud_sign_in import Pass
from roost.app.model.failures import Kind, ModelError


class Identity(NamedTuple):
    """A client certificate."""

    file: str
    key_file: str | None
    passphrase: str
    versions: tuple[Stamp | None, ...]
    """So that a renewed one is loaded."""


class Route(NamedTuple):
    """Sessions with equal routes share a connection pool."""

    url: str
    secret: str | None
    is_api_key: bool
    proxy: str | None
    ca_file: str | None
    ca_folder: str | None
    extra_ca_file: str | None
    read_timeout: float | None
    identity: Identity | None = None
    cloud: Cloud | None = None
    cloud_pass: Pass | None = None
    authorization: str | None = None
    """For a gateway that signs: the header to send in place of the cloud's, or empty for none."""


def route_to(url: str, secret: str | None, is_api_key: bool, env: Mapping[str, str]) -> Route:
    if secret and not (secret.isascii() and secret.isprintable()):
        raise RoostError("The API key holds a character that no key has. Copy it again.")
    timeout = number(env, "CLAUDE_STREAM_IDLE_TIMEOUT_MS", number(env, "API_TIMEOUT_MS", 300_000))
    return Route(
        url,
        secret,
        is_api_key,
        proxy_for(url, env),
        env.get("SSL_CERT_FILE"),
        env.get("SSL_CERT_DIR"),
        env.get("NODE_EXTRA_CA_CERTS"),
        timeout / 1000 if switch(env, "CLAUDE_ENABLE_STREAM_WATCHDOG", True) else None,
        _identity(env),
    )


def keyless_route(url: str, env: Mapping[str, str]) -> Route:
    """The session's proxy and certificates, for a server that must not get the API key."""
    return route_to(url, None, False, env)


def _identity(env: Mapping[str, str]) -> Identity | None:
    if not (file := env.get("CLAUDE_CODE_CLIENT_CERT")):
        return None
    key = env.get("CLAUDE_CODE_CLIENT_KEY") or None
    versions = tuple(stamp(Path(name)) for name in (file, key or file))
    return Identity(file, key, env.get("CLAUDE_CODE_CLIENT_KEY_PASSPHRASE", ""), versions)


def client_options(
    url: str, env: Mapping[str, str], *, may_upgrade: bool = False
) -> dict[str, Any]:
    """What has an httpx client follow the session to `url`.

    Slow if TLS is needed: by `url`, by the proxy, or by a redirect that `may_upgrade` allows for.
    """
    route = keyless_route(url, env)
    is_secure = may_upgrade or "https://" in f"{url} {route.proxy}".lower()
    verify = certificates(route) if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return {"trust_env": False, "proxy": route.proxy, "verify": verify}


def certificates(route: Route) -> ssl.SSLContext:
    """Slow, because it reads the system's."""
    try:
        context = ssl.create_default_context(cafile=route.ca_file, capath=route.ca_folder)
        if route.extra_ca_file:
            context.load_verify_locations(route.extra_ca_file)
    except OSError as error:
        message = f"Cannot load the certificates in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS: {error}"
        raise ModelError(Kind.FATAL, message) from None
    return context


def with_identity(route: Route) -> ssl.SSLContext:
    """Only the model's server is shown the client certificate."""
    context = certificates(route)
    if identity := route.identity:
        try:
            context.load_cert_chain(identity.file, identity.key_file, identity.passphrase)
        except OSError as error:
            advice = "Check CLAUDE_CODE_CLIENT_CERT, CLAUDE_CODE_CLIENT_KEY and its passphrase."
            message = f"Cannot load the client certificate: {error}. {advice}"
            raise ModelError(Kind.FATAL, message) from None
    return context


def custom_headers(env: Mapping[str, str]) -> dict[str, str]:
    lines = (line.partition(":") for line in env.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines())
    return {name.strip().lower(): value.strip() for name, colon, value in lines if colon}


def proxy_for(url: str, env: Mapping[str, str]) -> str | None:
    def variable(name: str) -> str:
        return env.get(name) or env.get(name.upper(), "")

    if not _is_http(url):
        raise RoostError(f"{url!r} is not an http or https URL. Check ANTHROPIC_BASE_URL.")
    parts = urlsplit(url)
    direct = ["localhost", "127.0.0.1", "::1", *variable("no_proxy").replace(",", " ").split()]
    for host in direct:
        suffix = "." + host.lstrip("*.").lower()
        if (
            host == "*"
            or f".{parts.hostname}".endswith(suffix)
            or f".{parts.netloc}".endswith(suffix)
        ):
            return None
    if not (proxy := variable(f"{parts.scheme}_proxy").strip()):
        return None
    if not _is_http(proxy := proxy if "://" in proxy else f"http://{proxy}"):
        # It may hold a password, so it is not quoted.
        raise RoostError(f"{parts.scheme.upper()}_PROXY is not an http or https URL.")
    return proxy


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
