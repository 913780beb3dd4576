"""Commands that set the keyboard up."""

import json

from roost.app.client.asking import agrees
from roost.app.client.commands.registry import command
from roost.app.client.session import SessionClient
from roost.app.client.terminal_setup import Patch, advice_for, patch_for
from roost.app.config.files import make_folders, make_private_folder, replace_file
from roost.app.protocol.dialogs import Code

_STARTER = {
    "$docs": "Map a key to an action, or to null to unbind it. `?` lists the actions.",
    "bindings": [{"context": "Chat", "bindings": {}}],
}


@command("/keybindings")
async def keybindings(session: SessionClient) -> None:
    """Change the keys, in your editor"""
    paths = session.launch.paths
    path = make_private_folder(paths.roost) / "keybindings.json"
    if not path.exists():
        replace_file(path.resolve(), (json.dumps(_STARTER, indent=2) + "\n").encode())
    session.note("info", f"Edits to {paths.shorten(path)} apply as you save them.")
    await session.front_end.edit_file(path)
    session.front_end.preferences.refresh()


@command("/terminal-setup")
async def terminal_setup(session: SessionClient) -> None:
    """Make shift+enter start a new line in this terminal"""
    launch = session.launch
    if not (patch := patch_for(launch.env, launch.paths)):
        session.note("info", advice_for(launch.env, launch.paths))
        return
    file = launch.paths.shorten(patch.path)
    if await agrees(session.front_end, f"Add this to {file}?", Code(patch.addition)):
        session.note("info", f"Changed {file}.{_apply(patch, launch.umask)} {patch.then}")


def _apply(patch: Patch, umask: int) -> str:
    """Says where the old file is kept, if there was one."""
    path, kept = patch.path.resolve(), ""
    make_folders(path.parent, 0o777 & ~umask)
    before = path.read_bytes() if path.exists() else b""
    after = patch.applied_to(before)
    if before:
        replace_file(backup := path.with_name(f"{path.name}.before-roost"), before)
        kept = f" The old one is beside it, as {backup.name}."
    replace_file(path, after, 0o666 & ~umask)
    return kept
