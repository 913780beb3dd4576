"""Choosing and running a session's hooks, and passing on what they say."""

import asyncio
import os
import shlex
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from roost.app.config.files import make_private_folder, replace_file
from roost.app.engine.feature import Feature
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.hooks.judge import CHECKER, SessionJudge
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.features.skills.history import SkillHistory
from roost.app.engine.features.tally import Tally
from roost.app.engine.happenings import HooksEnded, HooksStarted
from roost.app.engine.session import Session
from roost.app.engine.state import Fold
from roost.app.extensions.hooks.config import Hook, HookList, configured_hooks, distinct, enabled
from roost.app.extensions.hooks.events import EVENTS
from roost.app.extensions.hooks.handlers.base import Occasion
from roost.app.extensions.hooks.outcome import Outcome
from roost.app.extensions.hooks.running import run_hooks
from roost.app.protocol.records import Queued, Record
from roost.app.protocol.topics.extensions import HookRan, SequenceSent

_LONGEST_TEXT = 10_000
_PREVIEW = 2_000
_PARTING_SECONDS = 5


class HookHistory(Fold):
    def __init__(self) -> None:
        self.spent: set[str] = set()

    def apply(self, record: Record) -> None:
        if isinstance(record, HookRan):
            self.spent.add(record.hook)


class Hooks(Feature):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        session.hooks = self
        self.supplied: list[Hook] = []
        """Hooks from no file, such as a host program's callbacks."""
        self.on_outcome: list[Callable[[Outcome], None]] = []
        self._known: tuple[object, list[Hook]] | None = None
        self._unawaited: set[asyncio.Task[Any]] = set()

    def known(self) -> list[Hook]:
        """Every hook that applies to this session, turned off or not."""
        session, world = self.session, self.session.world
        invoked = list(session.history.fold(SkillHistory).invoked)
        basis = (world.settings, world.feature(Catalogue).shelves, invoked, session.agent)
        if not self._known or self._known[0] != basis:
            self._known = basis, self._gather(invoked)
        inherited = session.parent.world.feature(Hooks).known() if session.parent else []
        return [*inherited, *self._known[1], *self.supplied]

    def _gather(self, invoked: list[str]) -> list[Hook]:
        session, world, found = self.session, self.session.world, HookList()
        catalogue = world.feature(Catalogue)
        if not session.parent:
            found = configured_hooks(world.launch, world.settings, catalogue.sources())
        for skill in filter(None, map(catalogue.shelves.skills.items.get, invoked)):
            found.add(skill.fields.hooks, str(skill.path), skill.source, may_run_once=True)
        if agent := session.agent:
            events = dict(agent.fields.hooks)
            if session.parent and "Stop" in events:
                found.add({"SubagentStop": events.pop("Stop")}, str(agent.path), agent.source)
            found.add(events, str(agent.path), agent.source)
        for problem in found.problems:
            session.main.live.advise(problem)
        return found.hooks

    def active(self, event: str) -> list[Hook]:
        spent = self.session.main.history.fold(HookHistory).spent
        hooks = [h for h in self.known() if h.event == event and str(h) not in spent]
        # A hook's own agent is still guarded by commands, but must not set off another agent.
        if self.session.agent is CHECKER:
            hooks = [h for h in hooks if event == "PreToolUse" and not h.handler.asks_model]
        return enabled(hooks, self.session.world.settings) if hooks else []

    def wants(self, event: str) -> bool:
        return bool(self.active(event))

    async def fire(
        self, event: str, applies: Callable[[str], bool] | None = None, /, **fields: Any
    ) -> Outcome:
        if not (hooks := self.active(event)):
            return Outcome()
        input = {**self._common_fields(), "hook_event_name": event, **fields}
        hooks = distinct(
            hook
            for hook in hooks
            if hook.matches(input)
            and (not (rule := hook.handler.condition) or (applies and applies(rule)))
        )
        occasion = self._occasion(event, input)
        awaited = [hook for hook in hooks if not hook.handler.is_async or event == "SessionEnd"]
        for hook in (hook for hook in hooks if hook not in awaited):
            running = self._run_in_background(hook, occasion)
            self.session.lend_to(self.session.main.chores.start(running, busy=True))
        if not awaited:
            return Outcome()
        live, before = self.session.live, self.session.live.activity
        status = next(filter(None, (hook.handler.status_message for hook in awaited)), "")
        live.doing(activity := status or f"Running {event} hooks")
        try:
            outcome = await self._run(awaited, occasion)
        finally:
            if live.activity == activity:
                live.doing(before)
        for listener in self.on_outcome:
            listener(outcome)
        return outcome

    def notify(self, event: str, /, **fields: Any) -> None:
        if self.wants(event):
            self.unawaited(self.fire(event, **fields))

    def unawaited(self, work: Coroutine[Any, Any, object]) -> None:
        task = self.session.chores.start(work, busy=True)
        self._unawaited.add(task)
        task.add_done_callback(self._unawaited.discard)

    def pass_on(self, outcome: Outcome) -> None:
        for text in outcome.context:
            self.session.record(Queued(f"From a hook of the user's:\n{text}", "reminder"))

    async def closing(self) -> None:
        if self._unawaited:
            await asyncio.wait(self._unawaited, timeout=_PARTING_SECONDS)

    async def _run(self, hooks: list[Hook], occasion: Occasion) -> Outcome:
        main, outcome = self.session.main, None
        tool, labels = occasion.input.get("tool_name", ""), [hook.handler.label for hook in hooks]
        self.session.note(start := HooksStarted(occasion.event, tool, labels))
        try:
            outcome = await run_hooks(hooks, occasion)
        finally:
            self.session.note(HooksEnded(start, outcome))
        for texts in (outcome.context, outcome.messages, outcome.blocks, outcome.alarms):
            texts[:] = [await self._fitted(text) for text in texts]
        for text in outcome.problems:
            main.notice("warning", text)
        for text in outcome.messages:
            main.notice("info", text)
        for sequence in outcome.sequences:
            main.live.publish(SequenceSent(sequence))
        for hook in (hook for hook in outcome.succeeded if hook.runs_once):
            main.record(HookRan(str(hook)))
        return outcome

    async def _run_in_background(self, hook: Hook, occasion: Occasion) -> None:
        outcome, main = await self._run([hook], occasion), self.session.main
        main.hooks.pass_on(outcome)
        for alarm in outcome.alarms:
            main.wake(f"The {hook} reports:\n{alarm}")

    @property
    def _folder(self) -> Path:
        return make_private_folder(self.session.main.history.folder / "hooks")

    async def _fitted(self, text: str) -> str:
        if len(text) <= _LONGEST_TEXT:
            return text
        path = self._folder / f"{os.urandom(4).hex()}.txt"
        await asyncio.to_thread(replace_file, path, self.session.mask(text).encode())
        return f"{text[:_PREVIEW]}\n…\nAll {len(text):,} characters are in {path}"

    @property
    def prompt_id(self) -> str | None:
        main = self.session.main
        prompt = main.history.fold(Tally).prompt
        return str(uuid5(NAMESPACE_OID, f"{main.id}/{prompt}")) if prompt else None

    def _common_fields(self) -> dict[str, Any]:
        session, main, configured = self.session, self.session.main, self.session.configured
        known = {
            "session_id": main.id,
            "transcript_path": main.log_path,
            "cwd": str(session.world.directory),
            "permission_mode": configured.mode,
            "prompt_id": self.prompt_id,
            "effort": configured.effort and {"level": configured.effort},
            "agent_id": session.agent_id,
            "agent_type": session.agent and session.agent.name,
        }
        return {name: value for name, value in known.items() if value}

    def _occasion(self, event: str, input: dict[str, Any]) -> Occasion:
        session, world = self.session, self.session.world
        env = {name: value for name, value in world.env.items() if name != "CLAUDE_ENV_FILE"}
        if EVENTS[event].exports:
            env["CLAUDE_ENV_FILE"] = self._env_file()
        return Occasion(
            event,
            input,
            world.directory,
            env,
            world.umask,
            world.settings.values,
            placeholders={"CLAUDE_PROJECT_DIR": session.main.launch.directory},
            judge=SessionJudge(session),
            caller=session.caller,
            call_tool=world.feature(McpServers).call_tool,
        )

    def _env_file(self) -> str:
        """The shell reads one such file, so this one starts by reading the user's own."""
        world = self.session.main.world
        if "CLAUDE_ENV_FILE" not in world.exports:
            own, path = world.settings.env.get("CLAUDE_ENV_FILE"), self._folder / "env.sh"
            path.touch(0o600)
            path.write_bytes(os.fsencode(f". {shlex.quote(own)}\n") if own else b"")
            world.exports["CLAUDE_ENV_FILE"] = str(path)
        return world.exports["CLAUDE_ENV_FILE"]
