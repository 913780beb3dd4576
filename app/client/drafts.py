"""An unsent draft waits for the next time that Roost opens in its folder."""

from pathlib import Path

from roost.app.config.files import make_private_folder, replace_file
from roost.app.config.launch import Launch
from roost.app.config.paths import short_hash


def keep_draft(launch: Launch, text: str) -> None:
    if text.strip():
        # Another terminal in this folder may have left one too.
        both = "\n".join(filter(None, (take_draft(launch), text)))
        make_private_folder(_file(launch).parent)
        replace_file(_file(launch), both.encode())


def take_draft(launch: Launch) -> str:
    try:
        text = _file(launch).read_text("utf-8", "replace")
        _file(launch).unlink()
    except FileNotFoundError:
        return ""
    return text


def _file(launch: Launch) -> Path:
    return launch.paths.roost / "drafts" / short_hash(launch.directory)
