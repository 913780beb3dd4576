"""Hooks that post the event to a URL."""

import asyncio
import re
from fnmatch import fnmatchcase
from typing import Annotated

from msgspec import Meta, field

from roost.app.config.encoding import as_text
from roost.app.config.units import size_label
from roost.app.extensions.hooks.handlers.base import (
    LONGEST_OUTPUT,
    Exit,
    Handler,
    HookFailed,
    Occasion,
)
from roost.app.model.route import client_options


class Http(Handler, frozen=True, kw_only=True):
    url: Annotated[str, Meta(pattern="^https?://[^/]")]
    headers: dict[str, str] = field(default_factory=dict)
    allowed_env_vars: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.url

    async def run(self, occasion: Occasion) -> Exit:
        import httpx2

        allowed = occasion.settings.allowed_http_hook_urls
        if allowed is not None and not any(fnmatchcase(self.url, url) for url in allowed):
            raise HookFailed("was not sent: allowedHttpHookUrls does not list it")
        headers = {name: self._filled(value, occasion) for name, value in self.headers.items()}
        headers["content-type"] = "application/json"
        try:
            options = await asyncio.to_thread(client_options, self.url, occasion.env)
            async with (
                httpx2.AsyncClient(**options) as client,
                client.stream(
                    "POST", self.url, content=occasion.as_bytes(), headers=headers, timeout=None
                ) as response,
            ):
                if not response.is_success:
                    return Exit(1, stderr=f"HTTP status {response.status_code}")
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > LONGEST_OUTPUT:
                        raise HookFailed(f"answered with over {size_label(LONGEST_OUTPUT)}")
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            cause = str(error) or type(error).__name__
            raise HookFailed(f"could not be reached: {cause}") from None
        text = as_text(bytes(body)).strip()
        return Exit(0, text if text.startswith("{") else "")

    def _filled(self, value: str, occasion: Occasion) -> str:
        """Only variables that the hook lists, and that policy allows, leave the machine."""
        policy = occasion.settings.http_hook_allowed_env_vars

        def variable(match: re.Match[str]) -> str:
            name = match[1] or match[2]
            is_allowed = name in self.allowed_env_vars and (policy is None or name in policy)
            return occasion.env.get(name, "") if is_allowed else ""

        return re.sub(r"\$\{(\w+)\}|\$(\w+)", variable, value)
