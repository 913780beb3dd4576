"""Reading a transcript as it grows, each line once."""

import time
from dataclasses import dataclass, field
from itertools import takewhile

from roost.app.client.transcript import Call, Entry, Note, Reply, Said, Transcript
from roost.app.line.entries import REPLY_LABELS, call_line, edit_line, entry_lines, result_lines
from roost.app.line.markdown import MarkdownReader
from roost.app.line.speech import labelled, prose_lines
from roost.app.protocol.dialogs import Body, Diff
from roost.app.protocol.text import counted
from roost.app.protocol.topics.prompt import without_image_paths
from roost.keymaps.actions import key_for

_LONG_CALL_SECONDS = 5
_MOST_CAUGHT_UP = 8


@dataclass
class _Progress:
    has_begun: bool = False
    running_since: float | None = None
    reader: MarkdownReader = field(default_factory=MarkdownReader)


class Narrator:
    def __init__(self) -> None:
        self.has_ended_long_call = False
        """In the last reading."""
        self.approved: tuple[Body, ...] = ()
        """The body of the latest question. A diff in it is not read a second time."""
        self._transcript: Transcript | None = None
        self._met: set[Entry] = set()
        self._unfinished: dict[Entry, _Progress] = {}
        self._last: Entry | None = None
        self._typed: list[str] = []

    def expect(self, text: str) -> None:
        """The user's own line is already on the screen."""
        self._typed.append(without_image_paths(text).strip())

    def catch_up(self, transcript: Transcript) -> list[str]:
        """On coming into a session: the end of its last turn, as far as that is unheard."""
        self._adopt(transcript)
        new = self._new_entries(transcript)
        prompts = [index for index, entry in enumerate(new) if isinstance(entry, Said)]
        skipped = new[: max(*prompts, len(new) - _MOST_CAUGHT_UP, 0)]
        self._met.update(skipped)
        count = counted(len(skipped), "earlier message")
        more = f"{'Over ' if transcript.older else ''}{count}: {key_for('app:toggleTranscript')}."
        return ([more] if skipped else []) + self.read(transcript)

    def read(self, transcript: Transcript) -> list[str]:
        self._adopt(transcript)
        self.has_ended_long_call = False
        for entry in self._new_entries(transcript):
            self._met.add(entry)
            self._unfinished[entry] = _Progress()
        lines: list[str] = []
        for entry, progress in list(self._unfinished.items()):
            lines += self._advance(entry, progress)
            if _is_finished(entry):
                del self._unfinished[entry]
                self._last = self._last if isinstance(entry, Note) else entry
        return lines

    def _new_entries(self, transcript: Transcript) -> list[Entry]:
        backwards = (transcript[n] for n in range(transcript.end - 1, transcript.first - 1, -1))
        return list(takewhile(lambda entry: entry not in self._met, backwards))[::-1]

    def _adopt(self, transcript: Transcript) -> None:
        """A rewind or a reconnection makes every entry afresh, and they are not read again."""
        if transcript is self._transcript:
            return
        closing_notes = self._closing_notes()
        self._transcript, entries = transcript, list(transcript)
        begun = {_gist(entry): progress for entry, progress in self._unfinished.items()}
        heard = {*begun, _gist(self._last)} if self._last else {*begun}
        ends = [index for index, entry in enumerate(entries, 1) if _gist(entry) in heard]
        end = max(ends, default=len(entries)) if heard else 0
        repeated = takewhile(lambda entry: _gist(entry) in closing_notes, entries[end:])
        self._met = {*entries[:end], *repeated}
        self._unfinished = {
            entry: begun.pop(_gist(entry))
            for entry in reversed(entries)
            if isinstance(entry, Call) and _gist(entry) in begun
        }

    def _closing_notes(self) -> set[tuple[str, str]]:
        notes = takewhile(lambda entry: isinstance(entry, Note), [*(self._transcript or ())][::-1])
        return {_gist(note) for note in notes if note in self._met}

    def _advance(self, entry: Entry, progress: _Progress) -> list[str]:
        match entry:
            case Said() if entry.text.strip() in self._typed:
                self._typed.remove(entry.text.strip())
                return []
            case Reply():
                lines = prose_lines(progress.reader.read(entry.text, is_whole=_is_finished(entry)))
                if progress.has_begun or not lines:
                    return lines
                progress.has_begun = True
                return labelled(REPLY_LABELS[entry.kind], lines)
            case Call():
                return self._advance_call(entry, progress)
        return entry_lines(entry)

    def _advance_call(self, call: Call, progress: _Progress) -> list[str]:
        lines = [] if progress.has_begun else [call_line(call)]
        progress.has_begun, now = True, time.monotonic()
        if not call.ended:
            progress.running_since = progress.running_since or (now if call.is_running else None)
            return lines
        self.has_ended_long_call |= now - (progress.running_since or now) > _LONG_CALL_SECONDS
        diff = call.ended.diff
        if diff and any(isinstance(b, Diff) and b.hunks == diff.hunks for b in self.approved):
            return [*lines, edit_line(diff)]
        return lines + result_lines(call)


def _is_finished(entry: Entry) -> bool:
    if isinstance(entry, Call):
        # A subagent that the user started with a command has no result of its own.
        return bool(entry.ended or (entry.delegation and entry.delegation.ended))
    return not (isinstance(entry, Reply) and entry.is_streaming)


def _gist(entry: Entry) -> tuple[str, str]:
    return (entry.tool, entry.subject) if isinstance(entry, Call) else ("", entry.text)
