import os
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from roost.app.client.asking import agrees, ask_for_text, tell
from roost.app.client.blocked import BlockedTab
from roost.app.client.commands.registry import command
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.schema import Behavior
from roost.app.protocol.dialogs import Choice, Code, Dialog, markdown_to_approve
from roost.app.protocol.permission_update import Destination, PermissionUpdate, RuleValue
from roost.app.protocol.requests import Configure, Submit
from roost.app.protocol.topics import permissions as p

_FOLDERS = "additionalDirectories"
_TABS: dict[Behavior | None, tuple[str, str]] = {
    "allow": (
        "Allow",
        "These run without asking. A rule is like Bash(npm test *) or Edit(src/**).",
    ),
    "ask": ("Ask", "These always ask, in any mode."),
    "deny": ("Deny", "These never run, whatever else allows them."),
    None: ("Workspace", "The agent treats these folders as the project."),
}
_DESTINATIONS: dict[Destination, str] = {
    "localSettings": "For me, in this project (.roost/settings.local.json)",
    "projectSettings": "For everyone, in this project (.roost/settings.json)",
    "userSettings": "For me, in every project",
    "session": "For this session only",
}


@command("/permissions", "/allowed-tools")
async def permissions(session: SessionClient) -> None:
    """Change rules and folders, and review what auto mode blocked"""
    await _Permissions(session, await session.request(p.ShowPermissions(session.id))).show()


@command("/add-dir")
async def add_dir(session: SessionClient, path: str = "") -> None:
    """Treat another folder as part of the project, for this session"""
    if (
        path := path.strip()
        or await ask_for_text(session.front_end, "Add a folder", "Path", verb="Add")
        or ""
    ):
        folder = _folder(session, path)
        await session.request(p.UpdatePermissions(session.id, _adding(None, folder, "session")))
        name = session.launch.paths.shorten(Path(folder))
        session.note("info", f"Added {name} for this session. /permissions can keep it.")


@command("/plan")
async def plan(session: SessionClient, task: str = "") -> None:
    """Plan before changing anything; in plan mode, show the plan"""
    if session.status.mode == "plan" and not task:
        text = await session.request(p.ShowPlan(session.id)) or "There is no plan yet."
        await tell(session.front_end, "The plan", markdown_to_approve(text))
        return
    await session.request(Configure(session.id, mode="plan"))
    if task:
        await session.request(Submit(session.id, task))


class _Permissions:
    def __init__(self, session: SessionClient, view: p.PermissionsView) -> None:
        self._session, self._view = session, view
        self._blocked = BlockedTab(view)

    async def show(self) -> None:
        session, has_blocks = self._session, bool(self._view.blocked)
        picker = Picker(
            "Permissions",
            lambda: [*map(self._tab, _TABS), self._blocked.tab()],
            context="Permissions",
            tab=len(_TABS) if has_blocks else 0,
            holds_changes=True,
            previews_are_evidence=True,
        )
        picked = await session.front_end.pick(picker)
        if picked.how == "closed" and (approval := self._blocked.approval(session.id)):
            await session.request(approval)

    def _tab(self, behavior: Behavior | None) -> Tab:
        title, intro = _TABS[behavior]
        entries = self._view.lists[behavior or _FOLDERS]
        items = [Item(str(n), e.text, e.source, value=e) for n, e in enumerate(entries)]
        verbs = (
            Verb("permissions:add", "add", partial(self._add, behavior), takes_item=False),
            Verb("permissions:remove", "remove", partial(self._remove, behavior)),
            Verb("select:accept", "", partial(self._remove, behavior)),
        )
        return Tab(items, title, verbs, intro, "There are no such rules.")

    async def _add(self, behavior: Behavior | None) -> None:
        title = f"Add a rule to {_TABS[behavior][0]}" if behavior else "Add a folder"
        text = problem = ""
        ask = partial(ask_for_text, self._session.front_end, title, "Rule" if behavior else "Path")
        while text := await ask(text, verb="Add", problem=problem) or "":
            try:
                await self._keep(behavior, text if behavior else _folder(self._session, text))
            except RoostError as error:
                problem = str(error)
            else:
                return

    async def _keep(self, behavior: Behavior | None, text: str) -> None:
        session = self._session
        choices = tuple(Choice(name, label) for name, label in _DESTINATIONS.items())
        answer = await session.front_end.ask(Dialog("Keep it where?", (Code(text),), choices, ""))
        if destination := next((name for name in _DESTINATIONS if name == answer.choice), None):
            await self._update(_adding(behavior, text, destination))

    async def _remove(self, behavior: Behavior | None, item: Item) -> None:
        listed: p.Listed = item.value
        if not listed.destination:
            raise RoostError(f"This comes from {listed.source}, which Roost does not change.")
        title = f"Remove this from {listed.source}?"
        if await agrees(self._session.front_end, title, Code(listed.text)):
            adding = _adding(behavior, listed.text, listed.destination)
            await self._update(replace(adding, type=adding.type.replace("add", "remove")))

    async def _update(self, update: PermissionUpdate) -> None:
        session = self._session
        await session.request(p.UpdatePermissions(session.id, update))
        self._view = await session.request(p.ShowPermissions(session.id))


def _adding(behavior: Behavior | None, text: str, destination: Destination) -> PermissionUpdate:
    if behavior:
        return PermissionUpdate("addRules", destination, (RuleValue.of(text),), behavior)
    return PermissionUpdate("addDirectories", destination, directories=(text,))


def _folder(session: SessionClient, name: str) -> str:
    """A folder that is dragged to a terminal arrives in quotes."""
    if session.host:
        if name.startswith("~"):
            raise RoostError(f"Give the whole path on {session.host}, without ~.")
        return os.path.normpath(Path(session.status.directory, name.strip("'\"")))
    path = session.launch.paths.expand(name.strip("'\""), Path(session.status.directory))
    if "\0" in name or not path.is_dir():
        raise RoostError(f"{name} is not a folder.")
    return str(path.resolve())
