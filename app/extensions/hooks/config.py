"""Reading `hooks` objects, and choosing the hooks that an event runs."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from roost.app.config.files import BrokenFile, read_object
from roost.app.config.launch import Launch
from roost.app.config.plugins.locks import is_plugin_only
from roost.app.config.settings import Settings
from roost.app.extensions.hooks.events import EVENTS
from roost.app.extensions.hooks.handlers import HANDLERS
from roost.app.extensions.hooks.handlers.base import Handler
from roost.app.extensions.sources import Source
from roost.app.protocol.text import did_you_mean

_NAMES = re.compile(r"[A-Za-z0-9_\- ,|]+")
_ENDLESS = re.compile(r"(?<!\\)[*+]\??\)[*+]")
_ALSO_MATCHES = {"Agent": "Task"}


@dataclass(frozen=True)
class Hook:
    event: str
    matcher: str
    handler: Handler
    origin: str
    """The file that it is in."""
    placeholders: tuple[tuple[str, str], ...] = ()
    is_managed: bool = False
    runs_once: bool = False

    def matches(self, input: Mapping[str, Any]) -> bool:
        if not (key := EVENTS[self.event].subject) or self.matcher in ("", "*"):
            return True
        subject = os.path.basename(input[key]) if key == "file_path" else str(input.get(key, ""))
        if key == "file_path" and subject in self.matcher.split("|"):
            return True
        if _NAMES.fullmatch(self.matcher):
            names = {name.strip() for name in re.split(r"[,|]", self.matcher)}
            return subject in names or _ALSO_MATCHES.get(subject) in names
        return bool(_pattern(self.matcher).search(subject))

    def __str__(self) -> str:
        label = " ".join(self.handler.label.split())
        shown = label if len(label) <= 77 else f"{label[:77]}…"
        return f"{self.event} hook `{shown}` from {self.origin}"


@dataclass
class HookList:
    hooks: list[Hook] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add(
        self,
        events: Any,
        origin: str,
        source: Source | None = None,
        *,
        is_managed: bool = False,
        may_run_once: bool = False,
    ) -> None:
        """One bad entry costs only itself."""
        if source and source.kind != "plugin" and "hooks" in source.barred:
            return
        placeholders = (*source.placeholders, *source.secrets) if source else ()
        is_managed |= bool(source and source.kind == "managed")
        for event, matcher, entry in self._entries(events, origin):
            try:
                handler = _handler(matcher, entry)
            except (ValueError, re.error) as error:
                cause = str(error).replace("`", "").replace("$.", "")
                self.problems.append(f"{origin}: skipped a {event} hook. {cause}.")
            else:
                once = may_run_once and handler.once
                self.hooks.append(
                    Hook(event, matcher, handler, origin, placeholders, is_managed, once)
                )

    def add_plugin(self, source: Source) -> None:
        for place in source.places_of("hooks"):
            path = place / "hooks.json" if place.is_dir() else place
            try:
                self.add(read_object(path).get("hooks"), str(path), source)
            except BrokenFile as error:
                self.problems.append(f"Skipped {error}")
        for origin, events in source.inline_of("hooks"):
            self.add(events, origin, source)

    def _entries(self, events: Any, origin: str) -> Iterator[tuple[str, Any, Any]]:
        if not isinstance(events, dict):
            return
        for event, groups in events.items():
            if event not in EVENTS:
                advice = did_you_mean(event, EVENTS)
                self.problems.append(f"{origin}: there is no hook event {event!r}.{advice}")
                continue
            for group in groups if isinstance(groups, list) else [None]:
                if isinstance(group, dict) and isinstance(entries := group.get("hooks"), list):
                    yield from ((event, group.get("matcher") or "", entry) for entry in entries)
                else:
                    shape = '[{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]'
                    self.problems.append(f"{origin}: skipped a {event} entry. Write {shape}.")


def configured_hooks(launch: Launch, settings: Settings, sources: Iterable[Source]) -> HookList:
    """Those of the settings files and the plugins."""
    found = HookList()
    for entry in settings.entries:
        is_named = entry.source == "--settings" and not launch.is_safe_mode
        is_wanted = entry.is_managed or is_named or not (launch.is_bare or launch.is_safe_mode)
        is_allowed = entry.is_managed or not is_plugin_only(settings.values, "hooks")
        if entry.key == "hooks" and is_wanted and is_allowed:
            found.add(entry.value, entry.source, is_managed=entry.is_managed)
    for source in (source for source in sources if source.kind == "plugin"):
        found.add_plugin(source)
    return found


def enabled(hooks: Iterable[Hook], settings: Settings) -> list[Hook]:
    """Only managed policy can turn managed hooks off."""
    policy = {entry.key: entry.value for entry in settings.entries if entry.is_managed}
    if policy.get("disableAllHooks"):
        return []
    only_managed = policy.get("allowManagedHooksOnly") or settings.values.disable_all_hooks
    return [hook for hook in hooks if hook.is_managed or not only_managed]


def distinct(hooks: Iterable[Hook]) -> list[Hook]:
    """A handler that several files repeat runs once."""
    by_content: dict[object, Hook] = {}
    for hook in hooks:
        by_content.setdefault((repr(hook.handler), hook.placeholders), hook)
    return list(by_content.values())


def check_matcher(matcher: Any) -> None:
    if not isinstance(matcher, str):
        raise ValueError("Its matcher must be a string")
    if _ENDLESS.search(matcher):
        raise ValueError(f"Its matcher {matcher!r} repeats a repeat, which can take for ever")
    if matcher != "*":
        try:
            _pattern(matcher)
        except re.error as error:
            raise ValueError(f"Its matcher {matcher!r} is not a pattern: {error}") from None


def _handler(matcher: Any, entry: Any) -> Handler:
    check_matcher(matcher)
    kind = entry.get("type") if isinstance(entry, dict) else None
    if not isinstance(kind, str) or kind not in HANDLERS:
        raise ValueError(f"Its type is {kind!r}, not one of {', '.join(HANDLERS)}")
    if "${user_config." in str(entry.get("command")) and entry.get("args") is None:
        raise ValueError("A shell cannot be given ${user_config.…}: use args, or the environment")
    return msgspec.convert(entry, HANDLERS[kind], strict=False)


def _pattern(matcher: str) -> re.Pattern[str]:
    """Matchers are JavaScript patterns, whose named groups lack Python's P."""
    return re.compile(re.sub(r"\(\?<(?=[A-Za-z_])", "(?P<", matcher))
