"""Credentials from a cloud's own sign-in.

The clouds' libraries read the process's environment, which in the worker is nobody's. So this runs
as a short-lived program with the session's.
"""

import shlex
import sys
import time
from collections.abc import Mapping
from datetime import UTC
from importlib.util import find_spec

import msgspec

from roost.app.config.clouds import Cloud, Provider
from roost.app.model.failures import Kind, ModelError
from roost.app.model.key_helper import run_key_helper

# Amazon's library renews what has under ten minutes left, and does not say when that will be.
_AWS_SECONDS = 9 * 60
_SPARE_SECONDS = 120


class Pass(msgspec.Struct, frozen=True):
    secret: str
    renew_at: float
    access_key: str | None = None
    session_token: str | None = None


def require_library(cloud: Cloud) -> None:
    # Bedrock's stream has a framing of its own, so it needs the library even with a key.
    if cloud.key_variable and cloud.provider != "bedrock":
        return
    extra, module = ("vertex", "google") if cloud.provider == "vertex" else ("bedrock", "boto3")
    if not find_spec(module) or (extra == "vertex" and not find_spec("google.auth")):
        from roost.app.config.installation import extra_command

        raise ModelError(Kind.FATAL, f"This needs the {extra} extra. Run: {extra_command(extra)}")


async def sign_in(provider: Provider, directory: str, env: Mapping[str, str]) -> Pass:
    command = shlex.join([sys.executable, "-I", "-m", __name__, provider])
    output = await run_key_helper(command, directory, env, f"Signing in to {provider.title()}")
    return msgspec.json.decode(output, type=Pass)


def _amazon() -> Pass:
    import boto3

    if not (found := boto3.Session().get_credentials()):
        sys.exit("No AWS credentials. Set AWS_PROFILE or run `aws sso login`.")
    keys = found.get_frozen_credentials()
    return Pass(keys.secret_key, time.time() + _AWS_SECONDS, keys.access_key, keys.token)


def _google() -> Pass:
    import google.auth
    from google.auth.transport.requests import Request

    found, _ = google.auth.default(scopes=["https://www.googleapis.com/auth/cloud-platform"])
    found.refresh(Request())
    expiry = found.expiry.replace(tzinfo=UTC).timestamp() if found.expiry else time.time() + 3600
    return Pass(found.token, expiry - _SPARE_SECONDS)


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(
            msgspec.json.encode(_google() if sys.argv[1] == "vertex" else _amazon())
        )
    except Exception as error:
        sys.exit(str(error))
