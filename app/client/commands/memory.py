"""Commands for the instructions that agents are given."""

from pathlib import Path

from roost.app.client.commands.registry import command
from roost.app.client.init_prompt import INIT
from roost.app.client.picker import Item, Picker, Tab
from roost.app.client.session import SessionClient
from roost.app.config.env import switch
from roost.app.config.files import make_folders, stamp
from roost.app.config.project import checkout_of
from roost.app.protocol.requests import Submit
from roost.app.protocol.topics.conversation import ListMemoryFiles, MemoryEdited

_INTERVIEW = (
    " Before you write, ask me with AskUserQuestion about what the code cannot tell you, and "
    "whether I also want skills or hooks. Show me your proposal first."
)


@command("/init", waits=True)
async def init(session: SessionClient, guidance: str = "") -> None:
    """Have the agent write this project's CLAUDE.md"""
    interview = _INTERVIEW if switch(session.launch.env, "CLAUDE_CODE_NEW_INIT") else ""
    await session.request(Submit(session.id, f"{INIT}{interview}\n\n{guidance}".strip()))


@command("/memory")
async def memory(session: SessionClient) -> None:
    """Edit a CLAUDE.md or another file of instructions"""
    session.require_local("/memory")
    paths, here = session.launch.paths, Path(session.status.directory)
    root = checkout_of(here) or here
    usual = {
        root / "CLAUDE.md": "this project, shared",
        root / "CLAUDE.local.md": "this project, only you",
        paths.roost / "CLAUDE.md": "all your projects",
    }
    loaded = map(Path, await session.request(ListMemoryFiles(session.id)))
    items = [
        Item(
            str(path),
            paths.shorten(path, root),
            usual.get(path, ""),
            "new" if not path.exists() else "",
        )
        for path in dict.fromkeys((*loaded, *usual))
    ]
    picker = Picker("Edit which instructions?", lambda: [Tab(items)])
    if not (item := (await session.front_end.pick(picker)).item):
        return
    before = stamp(path := Path(item.id))
    make_folders(path.parent, 0o700)
    await session.front_end.edit_file(path)
    if stamp(path) != before:
        await session.request(MemoryEdited(session.id, str(path)))
        session.note("info", f"Saved {item.label}. The next request follows it.")
