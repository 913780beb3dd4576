from typing import Any

from roost.app.model.table import Model
from roost.app.protocol.usage import Spend, Usage

_CACHE_WRITE_5_MINUTES = 1.25
_CACHE_WRITE_1_HOUR = 2
_WEB_SEARCH = 0.01


def spend_of(model: Model, reported: dict[str, Any]) -> Spend:
    """Tokens and dollars for the `usage` object of one reply."""
    usage = Usage(
        input=reported.get("input_tokens", 0),
        output=reported.get("output_tokens", 0),
        cache_read=reported.get("cache_read_input_tokens", 0),
        cache_write=reported.get("cache_creation_input_tokens", 0),
        web_searches=reported.get("server_tool_use", {}).get("web_search_requests", 0),
    )
    if (price := model.price) is None:
        return Spend(usage, None)
    for_an_hour = reported.get("cache_creation", {}).get("ephemeral_1h_input_tokens", 0)
    input_equivalent = (
        usage.input
        + (usage.cache_write - for_an_hour) * _CACHE_WRITE_5_MINUTES
        + for_an_hour * _CACHE_WRITE_1_HOUR
    )
    cost = (
        input_equivalent * price.input
        + usage.cache_read * price.cache_read
        + usage.output * price.output
    ) / 1e6
    if model.costlier_above and usage.sent > model.costlier_above:
        cost *= 5
    if reported.get("speed") == "fast":
        cost *= 2
    if reported.get("inference_geo") == "us":
        cost *= 1.1
    return Spend(usage, cost + usage.web_searches * _WEB_SEARCH)
