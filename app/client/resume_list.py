"""The list of stored conversations that `-r` and `/resume` pick from."""

from functools import partial
from pathlib import Path

from roost.app.client.asking import ask_for_text
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.client.labels import ago_label
from roost.app.client.picker import Item, Picker, Preview, Tab, Verb
from roost.app.config.launch import Launch
from roost.app.config.project import branch_of, checkouts_of
from roost.app.config.units import rough_size_label
from roost.app.protocol.dialogs import Prose, Table
from roost.app.protocol.topics.stored import ListStored, PreviewStored, Reach, RenameStored, Stored

_REACHES = {"folder": "this folder", "repository": "every worktree", "everywhere": "every project"}
_HINTS = {"folder": "this folder", "repository": "worktrees", "everywhere": "projects"}


def has_pull(stored: Stored, pull: str) -> bool:
    """`pull` is a number or a URL, perhaps of one of its tabs. Empty stands for any."""
    number, wanted = pull.lstrip("#!"), pull.partition("#")[0].partition("?")[0] + "/"
    return any(
        url.endswith(f"/{number}") if number.isdecimal() else wanted.startswith(f"{url}/")
        for url in stored.pulls
    ) or (bool(stored.pulls) and not pull)


class ResumeList:
    def __init__(
        self,
        launch: Launch,
        front_end: FrontEnd,
        service: Service,
        *,
        reach: Reach = "folder",
        pull: str | None = None,
        leaving_out: str = "",
    ) -> None:
        self._launch, self._front_end, self._service = launch, front_end, service
        self._reach = reach
        self._pull = pull
        self._left_out = leaving_out
        self._branch = ""
        self._stored: list[Stored] = []
        self._expanded: set[str] = set()

    async def load(self, reach: Reach | None = None) -> list[Stored]:
        self._reach = reach or self._reach
        self._stored = [
            stored
            for stored in await self._service.request(ListStored(self._launch, self._reach))
            if stored.id != self._left_out and (self._pull is None or has_pull(stored, self._pull))
        ]
        return self._stored

    async def pick(self, query: str = "") -> Stored | None:
        # A search must be able to find a copy, so those start out shown.
        self._expanded = {_family(stored) for stored in self._stored if query}
        picker = Picker("Resume a conversation", self._tabs, context="Resume", query=query)
        item = (await self._front_end.pick(picker)).item
        return item.value if item else None

    def _tabs(self) -> list[Tab]:
        shown = [stored for stored in self._stored if self._branch in ("", stored.branch)]
        families: dict[str, list[Stored]] = {}
        for stored in shown:
            families.setdefault(_family(stored), []).append(stored)
        items = []
        for family, (newest, *others) in families.items():
            is_open = family in self._expanded
            items.append(self._item(newest, hidden=[] if is_open else others))
            items += (self._item(other, prefix="↳ ") for other in others if is_open)
        on_branch = f", on branch {self._branch}" if self._branch else ""
        intro = f"In {_REACHES[self._reach]}{on_branch}. Type to search."
        verbs = self._verbs(has_copies=len(families) < len(shown))
        return [Tab(items, verbs=verbs, intro=intro, empty="There are none here.")]

    def _verbs(self, *, has_copies: bool) -> list[Verb]:
        directory = Path(self._launch.directory)

        def widen(action: str, reach: Reach) -> Verb:
            then: Reach = "folder" if self._reach == reach else reach
            return Verb(action, _HINTS[then], partial(self.load, then), takes_item=False)

        def only_branch() -> None:
            self._branch = "" if self._branch else branch_of(directory)

        verbs = [Verb("resume:rename", "rename", self._rename)]
        if len(checkouts_of(directory)) > 1 or self._reach == "repository":
            verbs.append(widen("resume:allWorktrees", "repository"))
        verbs.append(widen("resume:allProjects", "everywhere"))
        if branch_of(directory):
            label = "any branch" if self._branch else "this branch"
            verbs.append(Verb("resume:thisBranch", label, only_branch, takes_item=False))
        if has_copies:
            verbs += (
                Verb("resume:expand", "copies", lambda i: self._expanded.add(_family(i.value))),
                Verb("resume:collapse", "", lambda i: self._expanded.discard(_family(i.value))),
            )
        return verbs

    def _item(self, stored: Stored, prefix: str = "", hidden: list[Stored] | None = None) -> Item:
        is_elsewhere = stored.directory != self._launch.directory
        facts = (
            f"+{len(hidden)} more" if hidden else "",
            Path(stored.directory).name if is_elsewhere else "",
            stored.branch,
            rough_size_label(stored.size),
            ago_label(stored.updated),
        )
        words = (stored.id, stored.first_prompt, *stored.pulls, *(s.name for s in hidden or ()))
        return Item(
            stored.log,
            prefix + stored.title,
            " · ".join(filter(None, facts)),
            "bg" if stored.is_background else "",
            partial(self._preview, stored),
            " ".join(words),
            stored,
        )

    async def _preview(self, stored: Stored) -> Preview:
        said = await self._service.request(PreviewStored(stored.log), self._launch.host)
        where = self._launch.paths.shorten(Path(stored.directory))
        return Prose(" ".join((where, *stored.pulls))), Table("How it ends", tuple(said))

    async def _rename(self, item: Item) -> None:
        if name := await ask_for_text(self._front_end, "Rename", "Name", item.value.name):
            item.value.name = await self._service.request(
                RenameStored(item.value.log, name), self._launch.host
            )


def _family(stored: Stored) -> str:
    return stored.original or stored.id
