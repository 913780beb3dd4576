"""Where Roost keeps its state, and where it reads Claude Code's."""

import re
import sys
from _blake2 import blake2s  # What hashlib offers, without the 3 ms that it takes to load OpenSSL.
from collections.abc import Mapping
from pathlib import Path

from roost.app.config.nesting import below

MANAGED = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)
_LONGEST_FOLDER_NAME = 200


class Paths:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._home_as_named = Path(env.get("HOME") or Path.home())
        self.home = self._home_as_named.resolve()
        self.roost = Path(env.get("ROOST_HOME") or self.home / ".roost").resolve()
        claude = env.get("CLAUDE_CONFIG_DIR")
        self.claude = Path(claude or self.home / ".claude")
        self.claude_state = Path(claude or self.home) / ".claude.json"
        self.settings = self.roost / "settings.json"
        self.state = self.roost / "state.json"
        self.credentials = self.roost / "credentials.json"
        self.mcp_tokens = self.roost / "mcp-tokens"
        self.projects = self.roost / "projects"
        self.unsaved = self.roost / "unsaved"
        """The logs of sessions that are to leave nothing behind, for as long as they are loaded."""
        self.cache = self.roost / "cache"
        self.jobs = self.roost / "jobs"
        self.spend = self.roost / "spend"
        self.ports = self.roost / "ports"
        self.roster = self.roost / "daemon" / "roster.json"
        self.paste_cache = self.roost / "paste-cache"
        self.daemon_log = self.roost / "daemon.log"
        self.run = self.roost / "run"
        self.trash = self.roost / "trash"
        self.last_expiry = self.roost / "last-expiry"
        self.plugins = self.roost / "plugins"
        self.models = self.roost / "models"
        self.checklists = self.roost / "tasks"
        self.drafts = self.roost / "drafts"
        self.prompt_history = self.roost / "history.jsonl"
        self.layout = self.roost / "layout.json"
        self.telemetry = self.roost / "telemetry.json"

    def sessions_of(self, directory: Path) -> Path:
        name = re.sub(r"[^A-Za-z0-9]", "-", str(directory))
        if len(name) > _LONGEST_FOLDER_NAME:
            name = f"{name[:_LONGEST_FOLDER_NAME]}-{short_hash(str(directory))}"
        return self.projects / name

    def expand(self, path: str, base: Path) -> Path:
        """`path` made absolute, where `~` is this home rather than the process's."""
        if path == "~" or path.startswith("~/"):
            return self.home / path[2:]
        return base / path

    def spellings(self, path: str) -> list[str]:
        """Where the home folder is reached through a link, all that is in it has two names."""
        real, named = f"{self.home}/", f"{self._home_as_named}/"
        if real != named:
            for one, other in ((real, named), (named, real)):
                if path.startswith(one):
                    return [path, other + path.removeprefix(one)]
        return [path]

    def shorten(self, path: Path, base: Path | None = None) -> str:
        """`path` as a person would write it from `base`."""
        if base and (rest := below(path, base)) is not None:
            return rest or "."
        if (rest := below(path, self.home)) is not None:
            return f"~/{rest}" if rest else "~"
        return str(path)


def short_hash(text: str) -> str:
    return blake2s(text.encode(errors="surrogateescape"), digest_size=6).hexdigest()
