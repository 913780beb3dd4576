"""The links in the footer: the branch's pull request, and the user's own patterns."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from roost.app.client.session import SessionClient
from roost.app.client.transcript import Call, Reply, Said
from roost.app.config.errors import RoostError
from roost.app.config.schema import LinkPattern
from roost.app.protocol.topics.fleet import PullRequest
from roost.app.protocol.topics.footer import PullOfBranch

_PULL_SECONDS = 60
_SETTLE_SECONDS = 0.5
_MOST_LINKS = 5
_LONGEST_LABEL = 28
_LONGEST_URL = 2048
_LONGEST_SCANNED = 50_000
_SCHEMES = {
    *("https", "http", "vscode", "vscode-insiders", "cursor", "windsurf", "zed", "jetbrains"),
    *("idea", "slack", "linear", "notion", "figma"),
}


class Link(NamedTuple):
    label: str
    url: str


class FooterLinks:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self.pull: PullRequest | None = None
        self.found: list[Link] = []
        self._on_change = on_change
        self._session = ""
        self._broken: set[LinkPattern] = set()
        self._pushes: int | None = None
        self._scanned: int | None = None
        self._task: asyncio.Task[None] | None = None

    def follow(self, session: SessionClient) -> None:
        if session.id != self._session:
            self.stop()
            self._session = session.id
        if session.status.pushes != self._pushes:
            self._pushes = session.status.pushes
            if self._task:
                self._task.cancel()
            self._task = asyncio.create_task(self._keep_pull_fresh(session))
        if not session.is_working and self._scanned != session.transcript.end:
            self._scanned = session.transcript.end
            self._scan(session)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        self.pull, self.found, self._session = None, [], ""
        self._pushes = self._scanned = None

    async def _keep_pull_fresh(self, session: SessionClient) -> None:
        # Moving through the list of sessions should not ask about each.
        await asyncio.sleep(_SETTLE_SECONDS)
        while True:
            with suppress(RoostError):
                if not session.outage:
                    self.pull = await session.service.request(PullOfBranch(session.id))
                    self._on_change()
            await asyncio.sleep(_PULL_SECONDS)

    def _scan(self, session: SessionClient) -> None:
        for pattern in _patterns(session):
            try:
                links = [*links_in(_last_turn(session), pattern)]
            except re.error as error:
                if pattern not in self._broken:
                    self._broken.add(pattern)
                    session.note("warning", f"footerLinksRegexes: {pattern.pattern}: {error}")
                continue
            newest_first = dict.fromkeys(reversed([*self.found, *links]))
            self.found = [*newest_first][:_MOST_LINKS][::-1]


def _patterns(session: SessionClient) -> Iterator[LinkPattern]:
    for given in session.front_end.preferences.settings.values.footer_links_regexes:
        yield LinkPattern(given) if isinstance(given, str) else given


def _last_turn(session: SessionClient) -> str:
    transcript, texts = session.transcript, []
    for index in reversed(range(transcript.first, transcript.end)):
        match entry := transcript[index]:
            case Said():
                break
            case Reply(kind="text"):
                texts.append(entry.text)
            case Call() if entry.ended:
                texts.append(entry.ended.text)
    return "\n".join(reversed(texts))[-_LONGEST_SCANNED:]


def links_in(text: str, pattern: LinkPattern) -> Iterator[Link]:
    """With no `url`, what matched is the link. Captures cannot change a `url`'s host."""
    from urllib.parse import quote, urlsplit

    def filled(template: str, match: re.Match[str], encode: Callable[[str], str]) -> str:
        values = match.groupdict("")
        return re.sub(r"\{(\w+)\}", lambda name: encode(values.get(name[1], "")), template)

    # JavaScript spells a named group without the P.
    for match in re.finditer(re.sub(r"\(\?<(?=\w)", "(?P<", pattern.pattern), text):
        url = filled(pattern.url, match, lambda value: quote(value, safe="")) or match[0]
        label = filled(pattern.label, match, str) or re.sub(r"^https?://", "", match[0])
        with suppress(ValueError):
            is_on_site = urlsplit(url)[:2] == urlsplit(pattern.url or url)[:2]
            is_plain = url.isprintable() and " " not in url and len(url) <= _LONGEST_URL
            if is_on_site and is_plain and urlsplit(url).scheme in _SCHEMES:
                yield Link(" ".join(label.split())[:_LONGEST_LABEL], url)
