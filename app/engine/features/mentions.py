"""Giving the model the files, folders and images that a prompt names."""

import asyncio
import os
import re
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.engine.feature import Feature
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.mcp.mentions import resources_in
from roost.app.engine.instructions import remind_of_folder
from roost.app.engine.state import Fold
from roost.app.protocol.records import Prompted, Record
from roost.app.protocol.text import counted, readable_name
from roost.app.protocol.topics.prompt import IMAGE, Mention, MentionsRead
from roost.app.tools.base import Invocation
from roost.app.tools.read import Read

_MENTION = re.compile(r'@(?<![^\s(]@)(?:"([^"\n]{1,1000})"?|([^\s"]{1,1000}))(\S{0,20})')
_LINES = re.compile(r"(.+?)(?:#L?(\d{1,9})(?:-L?(\d{1,9}))?)?")
_PUNCTUATION = ".,;:!?)]}'、。，"
_MOST_TRIED = 500
_MOST_ATTACHED = 20
_MOST_ENTRIES = 1_000


class Unread(Fold):
    """The prompts whose mentions have yet to be attached."""

    def __init__(self) -> None:
        self.prompts: dict[int, str] = {}

    def apply(self, record: Record) -> None:
        if isinstance(record, MentionsRead):
            self.prompts.pop(record.prompt, None)
        elif (
            isinstance(record, Prompted)
            and not record.is_verbatim
            and any(pattern.search(record.text) for pattern in (IMAGE, _MENTION))
        ):
            self.prompts[record.id] = record.text


class Mentions(Feature):
    main_only = True

    async def before_request(self) -> None:
        session = self.session
        for prompt, text in list(session.history.fold(Unread).prompts.items()):
            mentions = await self._in(text) + await resources_in(session, text)
            session.record(MentionsRead(prompt, mentions))
            for seen in filter(None, (mention.seen for mention in mentions)):
                await remind_of_folder(session, Path(seen.path))

    async def _in(self, text: str) -> list[Mention]:
        reads, agents = await asyncio.to_thread(self._named_in, text)
        if len(reads) > _MOST_ATTACHED:
            limit = f"Only the first {_MOST_ATTACHED} of {len(reads)} files were attached."
            self.session.notice("warning", limit)
        files = [await self._attach(*pair) for pair in list(reads.items())[:_MOST_ATTACHED]]
        asked = "The user asks you to give this to the {0} subagent, with the Agent tool."
        return files + [Mention(f"agent-{name}", asked.format(name), "named") for name in agents]

    def _named_in(self, text: str) -> tuple[dict[str, Read], list[str]]:
        """A word that names nothing, such as a decorator, is just a word."""
        world = self.session.world
        known_agents = world.feature(Catalogue).shelves.agents.items
        reads = {f"Image #{m['number']} {m['path']}": Read(m["path"]) for m in IMAGE.finditer(text)}
        agents = []
        words = dict.fromkeys(m[1] + m[3] if m[1] else m[2] for m in _MENTION.finditer(text))
        for word in list(words)[:_MOST_TRIED]:
            bare = word.rstrip(_PUNCTUATION)
            name = (
                bare.removeprefix("agent-")
                if bare.startswith("agent-")
                else bare.removesuffix(" (agent")
            )
            if name != bare and name in known_agents:
                agents.append(name)
            elif found := next(((w, read) for w in (word, bare) if (read := self._read(w))), None):
                reads[found[0]] = found[1]
        return reads, agents

    def _read(self, word: str) -> Read | None:
        world = self.session.world
        match = _LINES.fullmatch(word)
        if match:
            for name, first, last in ((word, None, None), match.groups()):
                if os.path.exists(path := world.paths.expand(name, world.root)):
                    start, end = sorted((int(first or 0), int(last or first or 0)))
                    return Read(str(path), *((start, end - start + 1) if first else ()))
        return None

    async def _attach(self, subject: str, read: Read) -> Mention:
        world, path = self.session.world, Path(read.file_path)
        is_pasted = path.parent == world.paths.paste_cache
        subject = subject.removesuffix(f" {path}")
        try:
            # The text may have been pasted from anywhere, so it reaches no further than the model.
            verdict = world.policy.decide("Read", read.effect(world))
            if verdict.behavior != "allow" and not is_pasted:
                raise RoostError(verdict.reason)
            if path.is_dir():
                return await asyncio.to_thread(_listing, subject, path)
            result = await read.run(Invocation("", world, lambda _: None))
        except (RoostError, OSError) as error:
            return Mention(subject, f"{subject} was not attached. {error}", "not attached", True)
        store = self.session.history.blobs.store
        blocks = [await asyncio.to_thread(store, block) for block in result.attachments]
        text = f"The user attached {subject}. Read gives:\n{result.text}"
        return Mention(subject, text, result.summary, False, blocks, result.seen)


def _listing(subject: str, folder: Path) -> Mention:
    names = sorted(entry.name + ("/" if entry.is_dir() else "") for entry in os.scandir(folder))
    more = [f"… and {len(names) - _MOST_ENTRIES:,} more"] if len(names) > _MOST_ENTRIES else []
    text = "\n".join([f"The user attached the folder {subject}:", *names[:_MOST_ENTRIES], *more])
    return Mention(subject, readable_name(text), counted(len(names), "entry", "entries"))
