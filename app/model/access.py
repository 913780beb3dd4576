"""A session's credentials, kept fresh, and the route that they open."""

import asyncio
import time
from collections.abc import Mapping

from msgspec.structs import replace

from roost.app.config.clouds import GATEWAY_TOKEN, Cloud
from roost.app.config.credentials import Endpoint
from roost.app.config.env import number
from roost.app.model.cloud_sign_in import Pass, require_library, sign_in
from roost.app.model.key_helper import run_key_helper
from roost.app.model.route import Route, custom_headers, route_to

_HELPER_KEY_MS = 5 * 60_000


class Access:
    def __init__(self, directory: str) -> None:
        self._directory = directory
        self._pass: Pass | None = None
        self._made_for: object = None
        # Requests that start together share one sign-in.
        self._renewing = asyncio.Lock()

    @property
    def secret(self) -> str | None:
        """The last one that a helper or a cloud's sign-in gave."""
        return self._pass.secret if self._pass else None

    def expire(self) -> None:
        self._made_for = None

    async def route(self, endpoint: Endpoint, cloud: Cloud | None, env: Mapping[str, str]) -> Route:
        signs_in = cloud and not cloud.key_variable
        renewed = await self._renewed(endpoint, env) if endpoint.helper or signs_in else None
        secret = renewed.secret if renewed else endpoint.secret
        route = route_to((cloud or endpoint).url, secret, endpoint.source != GATEWAY_TOKEN, env)
        if not cloud:
            return route
        require_library(cloud)
        is_unsigned = cloud.key_variable == GATEWAY_TOKEN and not secret
        return route._replace(
            cloud=cloud,
            # Without its time, so that sessions with the same keys share connections.
            cloud_pass=replace(renewed, renew_at=0) if renewed else None,
            authorization=custom_headers(env).get("authorization", "") if is_unsigned else None,
        )

    async def _renewed(self, endpoint: Endpoint, env: Mapping[str, str]) -> Pass:
        async with self._renewing:
            wanted = endpoint, env
            if not self._pass or self._made_for != wanted or self._pass.renew_at < time.time():
                self._pass, self._made_for = await self._obtain(endpoint, env), wanted
            return self._pass

    async def _obtain(self, endpoint: Endpoint, env: Mapping[str, str]) -> Pass:
        if endpoint.cloud:
            require_library(endpoint.cloud)
            return await sign_in(endpoint.cloud.provider, self._directory, env)
        assert endpoint.helper
        seconds = number(env, "CLAUDE_CODE_API_KEY_HELPER_TTL_MS", _HELPER_KEY_MS) / 1000
        key = await run_key_helper(endpoint.helper, self._directory, env)
        return Pass(key, time.time() + seconds)
