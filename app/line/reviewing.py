"""The transcript as a list, to search and to hear any part of in full."""

from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.client.transcript import Call, Entry, Note, Reply
from roost.app.client.transcript_text import edit_transcript, passage
from roost.app.line.console import Console
from roost.app.line.entries import REPLY_LABELS, call_line, entry_lines

_GIST = 100


async def review_transcript(session: SessionClient, console: Console) -> None:
    await session.load_everything()
    entries = list(session.transcript)

    def read(*chosen: Entry) -> None:
        console.say(*(line for entry in chosen for line in entry_lines(entry)))

    verbs = (
        Verb("select:accept", "read it in full", lambda item: read(item.value)),
        Verb("transcript:toggleShowAll", "read all", lambda: read(*entries), takes_item=False),
        Verb("transcript:edit", "edit", lambda: edit_transcript(session), takes_item=False),
    )
    items = [
        Item(str(number), _gist(entry), keywords=passage(entry), value=entry)
        for number, entry in enumerate(reversed(entries))
    ]
    tab = Tab(items, verbs=verbs, empty="Nothing has been said yet.")
    picker = Picker("Transcript, newest first", lambda: [tab], context="Transcript", query="")
    await session.front_end.pick(picker)


def _gist(entry: Entry) -> str:
    if isinstance(entry, Call):
        text = call_line(entry)
    elif isinstance(entry, Reply):
        text = f"{REPLY_LABELS[entry.kind]}: {entry.text}"
    else:
        text = entry.text if isinstance(entry, Note) else f"you: {entry.text}"
    return text if len(text) <= _GIST else f"{text[:_GIST].rpartition(' ')[0]}, and more"
