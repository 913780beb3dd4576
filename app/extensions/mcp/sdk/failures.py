"""Putting what went wrong with a server into words."""

import httpx2
from mcp.client.oauth import AuthorizationRequiredError, OAuthError, PreRegistrationRequiredError
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from roost.app.config.errors import RoostError
from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.host import NeedsSignIn, ServerError
from roost.app.protocol.text import excerpt


def explained(error: BaseException, server: Definition) -> ServerError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ServerError):
        return error
    if isinstance(error, AuthorizationRequiredError):
        return NeedsSignIn(error.challenge)
    text, url = _in_words(error), server.spec.url
    # The values of variables may be secrets.
    text = text.replace(url, server.written.url) if url else text
    return ServerError(excerpt(text, 2000).rstrip(".") + ".")


def _in_words(error: BaseException) -> str:
    match error:
        case PreRegistrationRequiredError():
            return "Its sign-in takes no new clients. Register one, and set oauth.clientId"
        case OAuthError():
            return ": ".join(filter(None, (str(error), error.description)))
        case MCPError():
            return f"It said: {error.message}"
        case ValidationError():
            first = error.errors()[0]
            return (
                f"Its answer is not valid MCP: {'.'.join(map(str, first['loc']))}: {first['msg']}"
            )
        case httpx2.HTTPStatusError():
            return f"It answered with HTTP status {error.response.status_code}"
        case httpx2.TransportError() | OSError():
            return f"Cannot reach it: {str(error) or type(error).__name__}"
        case RoostError():
            return str(error)
    return f"{type(error).__name__}: {error}"
