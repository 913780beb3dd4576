"""An MCP server on the SDK, over HTTP and SSE on loopback, with its own OAuth provider."""

import base64
import hashlib
import socket
import threading
from urllib.parse import parse_qsl, urlencode

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse

from tests.kit import eventually


class Remote:
    def __init__(self):
        self.port = 0
        self.tokens = None
        """The access tokens that it takes. With None, it asks for none."""
        self.grants = []
        self.clients = []
        self.headers = {}
        self._challenge = None

    @property
    def origin(self):
        return f"http://127.0.0.1:{self.port}"

    def entry(self, kind="http", **fields):
        return {"type": kind, "url": f"{self.origin}/{'sse' if kind == 'sse' else 'mcp'}", **fields}

    def start(self):
        server = MCPServer("remote", log_level="CRITICAL")

        @server.tool()
        def add(a: int, b: int) -> int:
            return a + b

        @server.tool()
        async def grow(context: Context) -> str:
            server.add_tool(lambda: "green", name="sprout")
            await context.notify_tools_changed()
            return "grown"

        self._apps = server.streamable_http_app(), server.sse_app()
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        options = {"log_level": "critical", "timeout_graceful_shutdown": 0, "interface": "asgi3"}
        self._server = uvicorn.Server(uvicorn.Config(self._serve, log_config=None, **options))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    async def _serve(self, scope, receive, send):
        app = self._apps[scope.get("path", "").startswith(("/sse", "/messages"))]
        if scope["type"] == "http":
            app = await self._answer(Request(scope, receive)) or app
        await app(scope, receive, send)

    async def _answer(self, request):
        match request.url.path.strip("/").split("/"):
            case [".well-known", "oauth-protected-resource", *_]:
                about = {"resource": f"{self.origin}/mcp", "authorization_servers": [self.origin]}
                return JSONResponse(about)
            case [".well-known", "oauth-authorization-server"] | ["metadata"]:
                return JSONResponse(self._metadata())
            case ["register"]:
                return JSONResponse(await request.json() | {"client_id": "registered"}, 201)
            case ["authorize"]:
                asked = request.query_params
                self._challenge = asked["code_challenge"]
                self.clients.append((asked["client_id"], asked.get("scope")))
                back = urlencode({"code": "granted", "state": asked["state"]})
                return RedirectResponse(f"{asked['redirect_uri']}?{back}", 302)
            case ["token"]:
                return self._issue(dict(parse_qsl((await request.body()).decode())))
        self.headers = dict(request.headers)
        token = self.headers.get("authorization", "").removeprefix("Bearer ")
        if self.tokens is not None and token not in self.tokens:
            return JSONResponse({}, 401, {"www-authenticate": "Bearer"})
        return None

    def _metadata(self):
        paths = {"authorization": "authorize", "token": "token", "registration": "register"}
        return {f"{name}_endpoint": f"{self.origin}/{path}" for name, path in paths.items()} | {
            "issuer": self.origin,
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
        }

    def _issue(self, form):
        """A refresh token works once."""
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        is_proven = base64.urlsafe_b64encode(digest).decode().rstrip("=") == self._challenge
        if not (is_proven or form.get("refresh_token") == f"refresh-{len(self.grants)}"):
            return JSONResponse({"error": "invalid_grant"}, 400)
        self.grants.append(form["grant_type"])
        number = len(self.grants)
        self.tokens = {f"access-{number}"}
        tokens = {"access_token": f"access-{number}", "refresh_token": f"refresh-{number}"}
        return JSONResponse(tokens | {"token_type": "Bearer", "expires_in": 3600})
