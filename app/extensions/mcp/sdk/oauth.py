"""OAuth tokens. All sessions and processes share one store, and so one refresh."""

from collections.abc import Sequence
from functools import partial

from mcp.client import oauth
from mcp.shared.auth_utils import resource_url_from_server_url

from roost.app.extensions.mcp.definitions import Definition, OAuth
from roost.app.extensions.mcp.host import Host
from roost.app.extensions.mcp.sdk.web import http_client


class _Steps(oauth.OAuthSteps):
    """What the server's entry knows need not be discovered or registered."""

    def __init__(self, given: OAuth, host: Host) -> None:
        self._given, self._env = given, host.env()

    async def discover(self, ctx: oauth.StepContext, /) -> oauth.Discovery:
        if not (url := self._given.auth_server_metadata_url):
            return await super().discover(ctx)
        async with http_client(self._env) as client:
            document = (await client.get(url, timeout=30)).raise_for_status().json()
        metadata = oauth.AuthorizationServerMetadata.model_validate(document)
        resource = resource_url_from_server_url(ctx.server_url)
        return oauth.Discovery(authorization_server=metadata, resource=resource)

    async def get_client(
        self, ctx: oauth.StepContext, discovery: oauth.Discovery, scopes: Sequence[str], /
    ) -> oauth.RegisteredClient:
        if not self._given.client_id:
            return await super().get_client(ctx, discovery, scopes)
        return oauth.RegisteredClient(
            issuer=discovery.authorization_server.issuer,
            client_id=self._given.client_id,
            client_secret=self._env.get("MCP_CLIENT_SECRET") or None,
        )


def auth_for(server: Definition, host: Host) -> oauth.UserAuth:
    given, url = server.spec.oauth, server.spec.url
    scopes = given.scopes.split() if isinstance(given.scopes, str) else given.scopes
    app = oauth.OAuthApp(
        "Roost",
        store=oauth.FileOAuthStore(host.launch.paths.mcp_tokens, encryption_key=None),
        # Servers that were registered for Claude Code know only this one path.
        server_settings={url: oauth.ServerSettings(scopes=scopes, allow_fixed_redirect_uri=True)},
        steps=_Steps(given, host),
        http_client_factory=partial(http_client, host.env()),
    )
    return app.auth(url, user_id="local")
