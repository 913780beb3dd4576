"""Which server a session talks to, and with what."""

from contextlib import suppress
from typing import NamedTuple

import msgspec

from roost.app.config.clouds import Cloud, cloud_of
from roost.app.config.errors import RoostError
from roost.app.config.files import BrokenFile, editing_object, read_object
from roost.app.config.paths import Paths
from roost.app.config.schema import Tokens
from roost.app.config.settings import Settings

ANTHROPIC_URL = "https://api.anthropic.com"
CREDENTIAL_VARIABLES = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY")
SAVED = "your saved key"


class NoCredentials(RoostError):
    def __init__(self) -> None:
        super().__init__(
            "No credentials. Set ANTHROPIC_API_KEY (or ANTHROPIC_AUTH_TOKEN for a gateway), "
            "or run `roost` once to save a key or a local server."
        )


class Login(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    """What the first-run screen saved: a key for `url`, or a local server that needs none."""

    url: str
    api_key: str | None = None
    model: str | None = None
    context_window: Tokens | None = None


class Endpoint(NamedTuple):
    url: str
    source: str
    """Where the credential came from, for messages."""
    secret: str | None = None
    helper: str | None = None
    """A command that prints the secret."""
    local: Login | None = None
    cloud: Cloud | None = None

    @property
    def description(self) -> str:
        server = self.url.split("/")[2:3] or [self.url]
        return f"{self.source}, for {server[0].rpartition('@')[2]}"


def chosen_url(settings: Settings) -> str:
    return (settings.env.get("ANTHROPIC_BASE_URL") or ANTHROPIC_URL).strip().rstrip("/")


def find_endpoint(settings: Settings, paths: Paths) -> Endpoint:
    env, url = settings.env, chosen_url(settings)
    if cloud := cloud_of(env):
        source = cloud.key_variable or f"your {cloud.provider.title()} sign-in"
        return Endpoint(cloud.url, source, env.get(source, "").strip() or None, cloud=cloud)
    for name in CREDENTIAL_VARIABLES:
        if secret := env.get(name, "").strip():
            return Endpoint(url, name, secret)
    if helper := settings.values.api_key_helper:
        return Endpoint(url, "apiKeyHelper", helper=helper)
    login = saved_login(paths)
    if login and not login.api_key and url in (ANTHROPIC_URL, login.url):
        return Endpoint(login.url, "your saved local server", local=login)
    # A saved key goes only to the server that it was entered for.
    if login and login.url == url:
        return Endpoint(url, SAVED, login.api_key)
    raise NoCredentials


def save_login(paths: Paths, login: Login) -> None:
    with editing_object(paths.credentials) as content:
        # A file keeps its mode, and one that came from a backup may be open to others.
        with suppress(FileNotFoundError):
            paths.credentials.chmod(0o600)
        content["login"] = msgspec.to_builtins(login)


def forget_login(paths: Paths) -> str:
    """Forget the saved key or server, and say so."""
    with editing_object(paths.credentials) as content:
        was_saved = content.pop("login", None)
    return "Forgot the saved login." if was_saved else "No login is saved."


def saved_login(paths: Paths) -> Login | None:
    try:
        login: Login | None = msgspec.convert(
            read_object(paths.credentials).get("login"), Login | None
        )
    except msgspec.ValidationError as error:
        raise BrokenFile(paths.credentials, str(error)) from None
    return login
