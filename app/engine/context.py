"""The fold of the log that the model sees. Whatever the log holds, the API accepts the result."""

from collections.abc import Callable

import msgspec
from msgspec import Raw

from roost.app.config.launch import Effort
from roost.app.engine.blobs import Blobs
from roost.app.model.request import Message, Prompt
from roost.app.model.stream import is_thinking
from roost.app.protocol import records as r
from roost.app.protocol.wire import raw

_BYTES_PER_TOKEN = 4
_TOKENS_PER_ATTACHMENT = 2_000


class Context:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._clear()

    def _clear(self) -> None:
        self.prefix: r.PrefixFixed | None = None
        self.messages: list[Message] = []
        self.tokens = 0
        """What the API last counted, plus an estimate of what has been added since."""
        self.attachments = 0
        self.is_paused = False
        self.has_past = False
        """Whether there is anything to summarise besides the newest prompt."""
        self._tools: Raw | None = None
        self._unanswered: list[str] = []
        self._results = 0

    @property
    def awaits_reply(self) -> bool:
        return bool(self.messages) and (self.messages[-1].role == "user" or self.is_paused)

    def prompt(self, effort: Effort | None) -> Prompt:
        assert self.prefix
        return Prompt(self.prefix.system, self.messages, self._tools, effort)

    def apply(self, record: r.Record) -> None:
        match record:
            case r.PrefixFixed():
                self._fix_prefix(record)
            case r.Prompted():
                self._answer_the_rest()
                self.has_past |= bool(self.messages)
                self._add_text(record.text)
            case r.Reminded():
                self._add_text(reminder(record.text))
            case r.Replied():
                self._answer_the_rest()
                self._add_reply(record)
            case r.CallEnded() if record.call in self._unanswered:
                self._add_result(record)
            case r.TurnEnded():
                self._answer_the_rest()
            case r.ThinkingDropped():
                self._rewrite(lambda block: None if is_thinking(block) else block)
            case r.MediaDropped():
                self._rewrite(lambda block: None if is_thinking(block) else _without_media(block))
                self.attachments = 0
            case r.Compacted():
                self._clear()
                self._add_text(record.summary)

    def _rewrite(self, change: Callable[[r.Block], r.Block | None]) -> None:
        for message in self.messages:
            changed = (change(msgspec.json.decode(block)) for block in message.content)
            message.content = [raw(block) for block in changed if block]

    def _fix_prefix(self, prefix: r.PrefixFixed) -> None:
        self._tools = raw(prefix.tools) if prefix.tools else None
        briefing = [raw({"type": "text", "text": reminder(text)}) for text in prefix.briefing]
        if not self.messages:
            self._user_content()
        self.messages[0].content[:0] = briefing
        size = sum(map(len, (*briefing, *prefix.system, self._tools or b"")))
        self.tokens += size // _BYTES_PER_TOKEN
        self.prefix = msgspec.structs.replace(prefix, briefing=[])

    def _user_content(self) -> list[Raw]:
        if not self.messages or self.messages[-1].role != "user":
            self.messages.append(Message("user", []))
            self._results = 0
        return self.messages[-1].content

    def _add_text(self, text: str) -> None:
        self._user_content().append(raw({"type": "text", "text": text}))
        self.tokens += len(text.encode()) // _BYTES_PER_TOKEN

    def _add_reply(self, reply: r.Replied) -> None:
        if not self.messages:
            self._add_text("[The start of this conversation was lost.]")
        if self.messages[-1].role != "assistant":
            self.messages.append(Message("assistant", []))
        self.messages[-1].content += map(raw, reply.content)
        self._unanswered = [block["id"] for block in reply.content if block["type"] == "tool_use"]
        self.is_paused = reply.stop_reason == "pause_turn"
        self.has_past = True
        self.tokens = (reply.spend.usage.sent or self.tokens) + reply.spend.usage.output

    def _add_result(self, ended: r.CallEnded) -> None:
        self._unanswered.remove(ended.call)
        block: r.Block = {"type": "tool_result", "tool_use_id": ended.call, "content": ended.text}
        if ended.attachments:
            attached = map(self._blobs.fetch, ended.attachments)
            block["content"] = [{"type": "text", "text": ended.text}, *attached]
        if ended.outcome != "done":
            block["is_error"] = True
        # Results come before any text in their message.
        self._user_content().insert(self._results, raw(block))
        self._results += 1
        self.attachments += len(ended.attachments)
        self.tokens += len(ended.text.encode()) // _BYTES_PER_TOKEN
        self.tokens += len(ended.attachments) * _TOKENS_PER_ATTACHMENT

    def _answer_the_rest(self) -> None:
        for call in list(self._unanswered):
            self._add_result(r.CallEnded(call, "unknown", "The result of this call was lost."))


def _without_media(block: r.Block) -> r.Block:
    if block["type"] == "tool_result" and isinstance(block["content"], list):
        text = block["content"][0]["text"]
        return block | {
            "content": f"{text}\nThe server refused this attachment; you cannot see it."
        }
    return block


def reminder(text: str) -> str:
    return f"<system-reminder>\n{text}\n</system-reminder>"
