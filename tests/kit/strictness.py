"""What the real Messages API rejects."""

import hashlib
import json
import re


class Rejected(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Rejected(message)


def without_marks(value):
    if isinstance(value, dict):
        return {key: without_marks(item) for key, item in value.items() if key != "cache_control"}
    return [without_marks(item) for item in value] if isinstance(value, list) else value


class Signer:
    """A thinking signature covers the system prompt, the tools and everything said before it."""

    def __init__(self, body):
        self._hash = hashlib.sha256()
        self.add("prefix", [body.get("system"), body.get("tools")])

    def add(self, role, block):
        self._hash.update(json.dumps([role, without_marks(block)], sort_keys=True).encode())

    @property
    def signature(self):
        return self._hash.hexdigest()


def check(body, may_end_with_assistant=False):
    """Raise Rejected, or give a signer that has seen the whole request."""
    require(
        body.get("model") and body.get("max_tokens", 0) > 0, "model and max_tokens are required"
    )
    require(not {"temperature", "top_p", "top_k"} & body.keys(), "sampling is not supported")
    require(
        body.get("tool_choice", {}).get("type") not in ("any", "tool"), "tool use cannot be forced"
    )
    if (thinking := body.get("thinking", {})).get("type") == "enabled":
        require("4-5" in body["model"], "this model takes adaptive thinking only")
        require(1024 <= thinking["budget_tokens"] < body["max_tokens"], "bad thinking budget")
    for tool in body.get("tools", ()):
        if tool.get("type", "").startswith("web_search_"):
            require(
                not {"allowed_domains", "blocked_domains"} <= tool.keys(), "one list of domains"
            )
            continue
        require(tool["input_schema"]["type"] == "object", "input_schema must be an object")
        for name in tool["input_schema"]["properties"]:
            require(re.fullmatch(r"[\w.-]{1,64}", name), f"bad property name {name}")

    messages = body["messages"]
    require(messages and messages[0]["role"] == "user", "the first message must be the user's")
    require(messages[-1]["role"] == "user" or may_end_with_assistant, "prefill is not supported")
    blocks = [
        *body.get("tools", ()),
        *body.get("system", ()),
        *(b for m in messages for b in m["content"]),
    ]
    marked = [block for block in blocks if "cache_control" in block]
    require(len(marked) <= 4, "A maximum of 4 blocks with cache_control may be provided")
    require(all(block.get("type") != "thinking" for block in marked), "thinking cannot be marked")
    require(
        all(b["text"].strip() for b in blocks if b.get("type") == "text"), "text must be non-empty"
    )

    signer, unanswered, used = Signer(body), set(), set()
    for message in messages:
        require(message["content"], "a message must have content")
        unanswered = _check_pairing(message, unanswered, used)
        for block in message["content"]:
            if block["type"] == "thinking":
                require(
                    block["signature"] == signer.signature,
                    "Invalid `signature` in `thinking` block",
                )
            elif block["type"] != "redacted_thinking":
                signer.add(message["role"], block)
    require(not unanswered, "tool_use ids were found without tool_result blocks")
    return signer


def _check_pairing(message, unanswered, used):
    content = message["content"]
    results = [block for block in content if block["type"] == "tool_result"]
    require(results == content[: len(results)], "tool_result blocks must come first")
    answered = sorted(block["tool_use_id"] for block in results)
    require(
        answered == sorted(unanswered),
        f"tool_use {unanswered} does not match tool_result {answered}",
    )
    require(all(b["content"] or not b.get("is_error") for b in results), "an error needs content")
    require(content[-1]["type"] != "thinking", "the final block cannot be thinking")
    calls = {block["id"] for block in content if block["type"] == "tool_use"}
    require(not calls & used, "tool_use ids must be unique")
    used |= calls
    return calls
