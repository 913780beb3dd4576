"""Noticing which pull requests a session works on, from the commands that it runs."""

import asyncio
import re
import shlex
from contextlib import suppress
from pathlib import Path

from roost.app.engine.feature import Feature
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.fleet.digest import Digest
from roost.app.fleet.pulls.forges import PULL_URL, look_up, pull_of_branch
from roost.app.fleet.pulls.states import PullStates
from roost.app.protocol.topics.fleet import PullRequest
from roost.app.protocol.topics.session_facts import PullLinked
from roost.app.tools.base import Tool
from roost.app.tools.result import Result

_NAMES_ONE = re.compile(
    r"\bgh\s[^;&|]*?\bpr\s+(create|new|edit|comment|close|ready|reopen|merge)\b"
    r"|\bglab\s[^;&|]*?\bmr\s+(create|new|update|note|close|reopen|merge)\b"
)
_CHECKS_OUT = re.compile(r"\b(gh\s+pr|glab\s+mr)\s+checkout\b")
_PUSH = re.compile(r"\bgit\s+(?:-[Cc]\s+\S+\s+)*push\b([^;&|<>\n]*)")
_NETWORKING = re.compile(r"\b(git|gh|glab|curl)\s")
# What `gh pr close` and `gh pr ready` print in place of a URL.
_SHORT_FORM = re.compile(r"(?i:pull request) ([\w.-]+/[\w.-]+)#(\d+)")
_RETRIES = 5
_SCANNED_BYTES = 4 << 20


class PullLinks(Feature):
    def __init__(self, session: Session, states: PullStates) -> None:
        super().__init__(session)
        self._states = states
        self._missed: dict[Path, tuple[str | None, int]] = {}
        """By directory: a branch that had no pull request yet, and the tries that it has left."""

    async def after_call(self, call: PendingCall, tool: Tool, result: Result) -> Result:
        command = str(call.input.get("command")) if call.tool == "Bash" else ""
        if not _NETWORKING.search(command):
            return result
        directory = Path(result.directory or self.session.world.directory)
        if _NAMES_ONE.search(command) and (url := await self._named_in(call, result)):
            self._link(url)
            self._missed.pop(directory, None)
            self.session.chores.start(self._update(url))
        elif not result.failed and ((push := _PUSH.search(command)) or _CHECKS_OUT.search(command)):
            self._missed[directory] = (push and _remote_branch(push[1]), _RETRIES + 1)
        if directory in self._missed:
            self.session.chores.start(self._seek(directory))
        return result

    async def _named_in(self, call: PendingCall, result: Result) -> str | None:
        whole = await asyncio.to_thread(
            self.session.world.jobs.kept_output, call.id, _SCANNED_BYTES
        )
        output = whole or result.text
        if urls := list(PULL_URL.finditer(output)):
            return urls[-1][0]
        host = self.session.world.env.get("GH_HOST", "github.com")
        short = _SHORT_FORM.search(output)
        return f"https://{host}/{short[1]}/pull/{short[2]}" if short else None

    async def _seek(self, directory: Path) -> None:
        if missed := self._missed.pop(directory, None):
            branch, tries = missed
            if pull := await pull_of_branch(branch, str(directory), self.session.world.env):
                self._show(pull)
            elif tries > 1:
                self._missed.setdefault(directory, (branch, tries - 1))

    async def _update(self, url: str) -> None:
        if pull := await look_up(url, self.session.world.env):
            self._states.note(url, pull.state)

    def _show(self, pull: PullRequest) -> None:
        self._link(pull.url)
        self._states.note(pull.url, pull.state)

    def _link(self, url: str) -> None:
        if url not in self.session.history.fold(Digest).pulls:
            self.session.record(PullLinked(url))
            self.session.live.flush()


def _remote_branch(arguments: str) -> str | None:
    """Where `git push` with these arguments sends to, unless that is left to the checkout."""
    with suppress(ValueError, IndexError):
        refspec = [word for word in shlex.split(arguments) if not word.startswith("-")][1]
        branch = refspec.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/")
        if re.fullmatch(r"\w[\w./-]*", branch) and branch != "HEAD" and not branch.isdecimal():
            return branch
    return None
