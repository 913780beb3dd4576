"""A transcript as plain text, to save, print or search."""

from pathlib import Path

from roost.app.client.session import SessionClient
from roost.app.client.transcript import Call, Entry, Note, Reply, Said, Transcript
from roost.app.protocol.text import plain_output, printable


def as_text(transcript: Transcript) -> str:
    said = (e for e in transcript if not (isinstance(e, Reply) and e.kind == "thinking"))
    return printable("\n\n".join(filter(None, map(passage, said)))) + "\n"


async def edit_transcript(session: SessionClient) -> None:
    await session.load_everything()
    import tempfile

    with tempfile.TemporaryDirectory(prefix="roost-") as folder:
        path = Path(folder, "transcript.md")
        path.write_text(as_text(session.transcript), "utf-8", "replace")
        await session.front_end.edit_file(path)


def passage(entry: Entry) -> str:
    match entry:
        case Said():
            return "> " + entry.text.replace("\n", "\n> ")
        case Call(ended=ended):
            result = plain_output(ended.text).splitlines() if ended else []
            if ended and ended.diff:
                result = [line for hunk in ended.diff.hunks for line in hunk.lines]
            return "\n    ".join([f"[{entry.tool}] {entry.subject}".rstrip(), *result])
        case Note():
            return f"({entry.text})"
    return entry.text


class TextSearch:
    """Which entries hold a phrase, whatever its case."""

    def __init__(self) -> None:
        self._lowered: dict[Entry, str] = {}
        self._asked: object = None
        self._counts: dict[int, int] = {}

    def counts(self, transcript: Transcript, phrase: str) -> dict[int, int]:
        """How often, by each such entry's index."""
        phrase, entries = phrase.lower(), enumerate(transcript, transcript.first)
        if (asked := (phrase, transcript, transcript.changes)) != self._asked:
            counts = ((index, self._text(entry).count(phrase)) for index, entry in entries)
            self._counts = {index: count for index, count in counts if count} if phrase else {}
            self._asked = asked
        return self._counts

    def _text(self, entry: Entry) -> str:
        if (text := self._lowered.get(entry)) is None:
            text = passage(entry).lower()
            is_changing = (
                not entry.ended
                if isinstance(entry, Call)
                else getattr(entry, "is_streaming", False)
            )
            if not is_changing:
                self._lowered[entry] = text
        return text
