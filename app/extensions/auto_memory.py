"""Notes that an agent keeps for itself from one session to the next."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from roost.app.config.env import switch
from roost.app.config.files import BrokenFile
from roost.app.config.launch import Launch
from roost.app.config.settings import Settings
from roost.app.config.trust import trust_root
from roost.app.extensions.agents import AgentType
from roost.app.extensions.documents import read_text

INDEX = "MEMORY.md"
_MOST_LINES = 200
_MOST_BYTES = 25_000


@dataclass(frozen=True)
class Notes:
    folder: Path
    inherited: Path | None = None
    """Claude Code's notes on the same subject, which are read and never written."""

    def briefing(self) -> str:
        parts = [
            f"Your notes for later sessions go in {self.folder}/{INDEX}: a short index, with "
            "details in files beside it. Save corrections, preferences and hard-won facts that "
            "the code does not show, and whatever you are asked to remember."
        ]
        for folder, remark in ((self.inherited, " (older; do not edit)"), (self.folder, "")):
            if folder and os.path.isfile(index := folder / INDEX) and (text := _start_of(index)):
                parts.append(f"# From {index}{remark}\n\n{text}")
        return "\n\n".join(parts)


def project_notes(launch: Launch, settings: Settings) -> Notes | None:
    """A repository's worktrees and subdirectories share one folder."""
    if not _is_enabled(launch, settings):
        return None
    paths = launch.paths
    if chosen := _chosen_folder(launch, settings):
        return Notes(chosen)
    own = paths.sessions_of(trust_root(Path(launch.directory))) / "memory"
    return Notes(own, paths.claude / own.relative_to(paths.roost))


def agent_notes(launch: Launch, settings: Settings, agent: AgentType) -> Notes | None:
    if not (scope := agent.fields.memory) or not _is_enabled(launch, settings):
        return None
    name = re.sub(r"\W", "-", agent.name)
    tail = Path("agent-memory-local" if scope == "local" else "agent-memory", name)
    if scope == "user":
        return Notes(launch.paths.roost / tail, launch.paths.claude / tail)
    root = trust_root(Path(launch.directory))
    return Notes(root / ".roost" / tail, root / ".claude" / tail)


def _is_enabled(launch: Launch, settings: Settings) -> bool:
    is_off = switch(
        settings.env, "CLAUDE_CODE_DISABLE_AUTO_MEMORY", not settings.values.auto_memory_enabled
    )
    return not (is_off or launch.is_bare or launch.is_safe_mode)


def _chosen_folder(launch: Launch, settings: Settings) -> Path | None:
    name = settings.values.auto_memory_directory
    return launch.paths.expand(name, Path(launch.directory)).resolve() if name else None


def _start_of(index: Path) -> str:
    try:
        text = read_text(index).strip()
    except BrokenFile as error:
        return f"[The index cannot be read. {error}]"
    start = "\n".join(text.split("\n")[:_MOST_LINES]).encode()[:_MOST_BYTES].decode(errors="ignore")
    return start if start == text else f"{start}\n\n[The index is too long, and was cut here.]"
