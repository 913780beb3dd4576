"""Why a request failed, in words for the user and in a kind for the retry policy."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from roost.app.config.errors import RoostError
from roost.app.protocol.text import excerpt


class Kind(Enum):
    FATAL = auto()
    TRANSIENT = auto()
    RATE_LIMITED = auto()
    OVERLOADED = auto()
    UNAUTHORIZED = auto()
    TOO_LONG = auto()
    STALE_THINKING = auto()
    MEDIA_REFUSED = auto()
    VERSION_REFUSED = auto()
    SPEED_REFUSED = auto()


class ModelError(RoostError):
    def __init__(
        self, kind: Kind, message: str, status: int | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.status = status
        self.retry_after = retry_after


# An error in mid-stream arrives under status 200, with only its type to go by.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
    "validationException": 400,
    "throttlingException": 429,
    "serviceUnavailableException": 529,
}
_BAD_REQUESTS = {
    r"(prompt|input) is too long|exceed_context_size|exceeds? .*context": Kind.TOO_LONG,
    r"invalid `?signature": Kind.STALE_THINKING,
    r"\b(images?|pdf|media)\b": Kind.MEDIA_REFUSED,
    r"anthropic-version": Kind.VERSION_REFUSED,
    r"\bspeed\b|fast.mode": Kind.SPEED_REFUSED,
}


def api_failure(body: Any, status: int | None, headers: Mapping[str, str]) -> ModelError:
    # Vertex may wrap its error in a list, and Bedrock gives a bare message.
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error", body) if isinstance(body, dict) else None
    if not isinstance(error, dict):
        error = {"message": str(error or body or "no details")}
    status = status or _STATUS_OF_TYPE.get(error.get("type", ""), 500)
    message = f"API error {status}: {excerpt(str(error.get('message', error)).strip(), 600)}"
    if 300 <= status < 400:
        message = f"The server redirected to {headers.get('location')}; Roost follows no redirects."
    if request_id := headers.get("request-id"):
        message += f" (request {request_id})"
    return ModelError(_kind(status, error, headers), message, status, _retry_after(headers))


def _kind(status: int, error: dict[str, Any], headers: Mapping[str, str]) -> Kind:
    should_retry = headers.get("x-should-retry")
    if status == 401 or (status == 403 and "security token" in str(error.get("message"))):
        return Kind.UNAUTHORIZED
    if status == 413:
        return Kind.TOO_LONG
    # llama-server answers 500 to an image for a text model.
    if status == 400 or "image input" in str(error.get("message")):
        said = f"{error.get('type')} {error.get('message')}"
        for pattern, kind in _BAD_REQUESTS.items():
            if re.search(pattern, said, re.IGNORECASE):
                return kind
    if should_retry == "false" or "spend_limit" in str(error.get("details")):
        return Kind.FATAL
    if status == 429:
        return Kind.RATE_LIMITED
    if status == 529 or headers.get("x-amzn-errortype", "").startswith("ServiceUnavailable"):
        return Kind.OVERLOADED
    if status in (408, 409) or status >= 500 or should_retry == "true":
        return Kind.TRANSIENT
    return Kind.FATAL


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
