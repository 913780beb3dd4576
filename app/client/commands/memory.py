from pathlib import Path

from roost.app.client.commands.registry import command
from roost.app.client.picker import Item, Picker, Tab
from roost.app.client.session import SessionClient
from roost.app.config.files import make_folders, stamp
from roost.app.config.project import checkout_of
from roost.app.protocol.topics.conversation import ListMemoryFiles, MemoryEdited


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
