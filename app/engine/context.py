"""The fold of the log that the model sees. Whatever the log holds, the API accepts the result."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import msgspec
from msgspec import Raw

from roost.app.config.launch import Effort
from roost.app.engine.blobs import Blobs
from roost.app.model.request import Message, Prompt
from roost.app.model.stream import is_thinking
from roost.app.protocol import records as r
from roost.app.protocol.topics.conversation import SystemPromptChanged
from roost.app.protocol.topics.prompt import MentionsRead, ShellEntered
from roost.app.protocol.topics.stored import Moved
from roost.app.protocol.wire import raw

BYTES_PER_TOKEN = 4
TOKENS_PER_ATTACHMENT = 2_000
_FREED_AT_ONCE = 2_000
_USERS_COMMAND = "I ran this in the shell.\n<command>\n{}\n</command>\n<output>\n{}\n</output>"


class Mark(NamedTuple):
    """Where a prompt is among the messages, and how much comes before it."""

    message: int
    block: int
    tokens: int
    attachments: int

    def moved(self, old: "Mark", new: "Mark") -> "Mark":
        """Where it is once everything from `old` on has been moved to `new`."""
        shifted = Mark(*(mine - was + now for mine, was, now in zip(self, old, new, strict=True)))
        return shifted if self.message == old.message else shifted._replace(block=self.block)


class Context:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._clear()

    def _clear(self) -> None:
        self.prefix: r.PrefixFixed | None = None
        self.messages: list[Message] = []
        self.tokens = 0
        """What the API last counted, plus an estimate of what has been added since."""
        self.prefix_tokens = 0
        self.marks: dict[int, Mark] = {}
        """By the id of the prompt."""
        self.attachments = 0
        self.is_paused = False
        self.has_past = False
        """Whether there is anything to summarise besides the newest prompt."""
        self._tools: Raw | None = None
        self._briefing: list[Raw] = []
        self._unanswered: list[str] = []
        self._users_commands: dict[str, str] = {}
        self._results = 0

    def release(self) -> None:
        """The rest of an ended session is freed only later."""
        messages, self.messages, self.marks = self.messages, [], {}
        let_go_of(messages)

    @property
    def awaits_reply(self) -> bool:
        return bool(self.messages) and (self.messages[-1].role == "user" or self.is_paused)

    def prompt(self, effort: Effort | None) -> Prompt:
        assert self.prefix
        first, *rest = self.messages or [Message("user", [])]
        messages = [Message("user", self._briefing + first.content), *rest]
        return Prompt(self.prefix.system, messages, self._tools, effort)

    def split(self, prompt: int) -> tuple[list[Message], list[Message]]:
        """The messages before a prompt, and those from it on."""
        index, block, *_ = self.marks[prompt]
        content = self.messages[index].content
        head = self.messages[:index] + ([Message("user", content[:block])] if block else [])
        return head, [Message("user", content[block:]), *self.messages[index + 1 :]]

    def apply(self, record: r.Record) -> None:
        match record:
            case r.PrefixFixed():
                self._fix_prefix(record)
            case r.Prompted():
                self._answer_the_rest()
                self.has_past |= bool(self.messages)
                self.marks[record.id] = self._mark()
                self._add_prompt(record)
            case r.Reminded():
                self._add_text(reminder(record.text))
            case MentionsRead():
                for mention in record.mentions:
                    self._add_text(mention.text)
                    self._user_content().extend(
                        raw(self._blobs.fetch(a)) for a in mention.attachments
                    )
                    self._count(mention.attachments)
            case ShellEntered():
                self._users_commands[record.call] = record.command
            case r.CallEnded() if command := self._users_commands.pop(record.call, None):
                self._add_text(_USERS_COMMAND.format(command, record.text))
            case r.Replied():
                self._answer_the_rest()
                self._add_reply(record)
            case r.CallEnded() if record.call in self._unanswered:
                self._add_result(record)
            case r.TurnEnded():
                self._answer_the_rest()
            case r.ThinkingDropped():
                self._drop_thinking()
            case SystemPromptChanged() if self.prefix:
                self._fix_prefix(msgspec.structs.replace(self.prefix, system=record.system))
                self._drop_thinking()
            case Moved():
                self._fix_prefix(None)
                self._drop_thinking()
            case r.MediaDropped():
                self._rewrite(lambda block: None if is_thinking(block) else _without_media(block))
                self.attachments = 0
                self.marks = {n: mark._replace(attachments=0) for n, mark in self.marks.items()}
            case r.Compacted():
                self._compact(record)

    def _rewrite(self, change: Callable[[r.Block], r.Block | None]) -> None:
        for message in self.messages:
            changed = (change(msgspec.json.decode(block)) for block in message.content)
            message.content = [raw(block) for block in changed if block]

    def _drop_thinking(self) -> None:
        self._rewrite(lambda block: None if is_thinking(block) else block)

    def _fix_prefix(self, prefix: r.PrefixFixed | None) -> None:
        self.prefix, self._tools, self._briefing = prefix, None, []
        self.tokens -= self.prefix_tokens
        self.prefix_tokens = 0
        if prefix:
            self._tools = raw(prefix.tools) if prefix.tools else None
            self._briefing = [raw({"type": "text", "text": reminder(t)}) for t in prefix.briefing]
            size = sum(map(len, (*self._briefing, *prefix.system, self._tools or b"")))
            self.prefix_tokens = size // BYTES_PER_TOKEN
            self.tokens += self.prefix_tokens

    def _mark(self) -> Mark:
        """Where the next text from the user will go."""
        block = len(self._user_content())
        tokens = max(self.tokens - self.prefix_tokens, 0)
        return Mark(len(self.messages) - 1, block, tokens, self.attachments)

    def _compact(self, record: r.Compacted) -> None:
        self._answer_the_rest()
        self._fix_prefix(None)
        prompt, marks = record.before or record.since, self.marks
        cut, tokens, attachments = marks.get(prompt), self.tokens, self.attachments
        head, tail = self.split(prompt) if cut else ([], [])
        self._clear()
        if cut and record.since:
            self.messages, self.tokens, self.attachments = head, cut.tokens, cut.attachments
            self.marks = {earlier: mark for earlier, mark in marks.items() if earlier < prompt}
            self.has_past = True
        self._add_text(record.summary)
        if cut and record.before:
            self.marks = {
                n: mark.moved(cut, self._mark()) for n, mark in marks.items() if n >= prompt
            }
            self.messages[0].content += tail[0].content
            self.messages += tail[1:]
            self.tokens += max(tokens - cut.tokens, 0)
            self.attachments = attachments - cut.attachments
        # Its signatures cover the prefix, which is about to be fixed anew.
        self._drop_thinking()

    def _user_content(self) -> list[Raw]:
        if not self.messages or self.messages[-1].role != "user":
            self.messages.append(Message("user", []))
            self._results = 0
        return self.messages[-1].content

    def _add_text(self, text: str) -> None:
        self._user_content().append(raw({"type": "text", "text": text}))
        self.tokens += len(text.encode()) // BYTES_PER_TOKEN

    def _add_prompt(self, prompt: r.Prompted) -> None:
        if not (blocks := prompt.envelope and prompt.envelope.content):
            self._add_text(prompt.text)
        for block in blocks or ():
            if block["type"] == "text":
                self._add_text(block["text"])
            else:
                self._user_content().append(raw(self._blobs.fetch(block)))
                self._count([block])

    def _add_reply(self, reply: r.Replied) -> None:
        if not self.messages:
            self._add_text("[The start of this conversation was lost.]")
        if self.messages[-1].role != "assistant":
            self.messages.append(Message("assistant", []))
        self.messages[-1].content += map(raw, reply.content)
        self._unanswered = [block["id"] for block in reply.tool_uses]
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
        self.tokens += len(ended.text.encode()) // BYTES_PER_TOKEN
        self._count(ended.attachments)

    def _count(self, attachments: list[r.Block]) -> None:
        self.attachments += len(attachments)
        self.tokens += len(attachments) * TOKENS_PER_ATTACHMENT

    def _answer_the_rest(self) -> None:
        for call in list(self._unanswered):
            self._add_result(r.CallEnded(call, "unknown", "The result of this call was lost."))


def let_go_of(messages: list[Message]) -> None:
    """Empty a list that nobody else has. Freeing thousands in one go would hold the loop."""

    def empty() -> None:
        while messages:
            messages.pop()

    if len(messages) > _FREED_AT_ONCE:
        threading.Thread(target=empty).start()


def _without_media(block: r.Block) -> r.Block:
    if block["type"] in ("image", "document"):
        return {"type": "text", "text": "The server refused this attachment; you cannot see it."}
    if block["type"] == "tool_result" and isinstance(block["content"], list):
        text = block["content"][0]["text"]
        return block | {
            "content": f"{text}\nThe server refused this attachment; you cannot see it."
        }
    return block


def reminder(text: str) -> str:
    return f"<system-reminder>\n{text}\n</system-reminder>"
