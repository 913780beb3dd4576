from pathlib import Path

from roost.app.client.session import SessionClient
from roost.app.protocol.dialogs import Dialog
from roost.app.protocol.topics.permissions import Reconsider


async def edit_subject(session: SessionClient, dialog: Dialog) -> None:
    """Open the file that a question is about, and have it asked again with the new text."""
    if dialog.file:
        await session.front_end.edit_file(Path(dialog.file))
        await session.request(Reconsider(session.id))
