"""Runs of routine calls, which the transcript sums up in one line once they are over."""

from collections import Counter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from roost.app.client.transcript import Call, Entry, Reply, Transcript
from roost.app.protocol.text import counted

_FEWEST_CALLS = 3
_WORDING = {
    "Read": ("read", "file"),
    "Grep": ("searched for", "pattern"),
    "Glob": ("searched for", "pattern"),
    "Bash": ("ran", "shell command"),
}


class Run(NamedTuple):
    sections: range
    summary: str


class Runs:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._settled: WeakKeyDictionary[Entry, Run | None] = WeakKeyDictionary()

    def around(self, index: int) -> Run | None:
        transcript = self._transcript
        if (entry := transcript[index]) in self._settled or not _is_routine(entry):
            return self._settled.get(entry)
        start, stop = index, index
        while stop < transcript.end and self._may_join(stop):
            stop += 1
        if stop == transcript.end or _is_unfinished(transcript[stop]):
            return None
        while start > transcript.first and self._may_join(start - 1):
            start -= 1
        entries = [transcript[n] for n in range(start, stop)]
        calls = [entry for entry in entries if isinstance(entry, Call)]
        run = Run(range(start, stop), _summary(calls)) if len(calls) >= _FEWEST_CALLS else None
        self._settled.update(dict.fromkeys(entries, run))
        return run

    def holds(self, run: Run, entry: Entry) -> bool:
        return self._settled.get(entry) is run

    def _may_join(self, index: int) -> bool:
        entry = self._transcript[index]
        return _is_routine(entry) and entry not in self._settled


def _is_routine(entry: Entry) -> bool:
    if isinstance(entry, Call):
        return entry.tool in _WORDING and bool(entry.ended and entry.ended.outcome == "done")
    return isinstance(entry, Reply) and entry.kind == "thinking" and not entry.is_streaming


def _is_unfinished(entry: Entry) -> bool:
    """It may yet turn out to belong to the run before it."""
    if isinstance(entry, Call):
        return not entry.ended
    return isinstance(entry, Reply) and entry.kind == "thinking" and entry.is_streaming


def _summary(calls: list[Call]) -> str:
    counts = Counter(_WORDING[call.tool] for call in calls)
    phrases = (f"{verb} {counted(count, noun)}" for (verb, noun), count in counts.items())
    return ", ".join(phrases).capitalize()
