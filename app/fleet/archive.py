"""A row's conversation, reached without waking it. All block."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.engine.log import Log
from roost.app.protocol import records as r
from roost.app.protocol.events import Page, Status, decode_event
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.worktrees import Binding


class NoTranscript(RoostError):
    def __init__(self, row: Row) -> None:
        super().__init__(
            f"This session has no saved transcript. `roost respawn {row.id}` restarts it fresh."
        )


def read_page(row: Row, before: int | None = None) -> Page:
    if not Path(row.log).is_file():
        if row.prompt:
            raise NoTranscript(row)
        return Page([], 0)
    with closing(Log(Path(row.log), create=False, read_only=True)) as log:
        log.load()
        return log.page(before)


def _read_records(row: Row) -> Iterator[r.Record]:
    if Path(row.log).is_file():
        with closing(Log(Path(row.log), create=False, read_only=True)) as log:
            yield from log.load()


def read_binding(row: Row) -> Binding:
    return Binding.of(_read_records(row))


def was_done_when_stopped(row: Row) -> bool:
    endings = (record for record in _read_records(row) if isinstance(record, r.TurnEnded))
    return any(ending.outcome == "done" and ending.time == row.ended for ending in endings)


def append_record(path: Path, record: r.Record) -> None:
    with closing(Log(path, create=False)) as log:
        log.load()
        log.append(record)


def resting_status(row: Row) -> Status:
    return Status(
        log=row.log,
        directory=row.worktree or row.directory,
        model=row.model,
        effort=None,
        mode=row.mode or "default",
        context_tokens=row.context_tokens,
        context_window=row.context_window or 1,
        cost=row.cost,
    )


def as_text(page: Page, *unlogged: str) -> str:
    """`unlogged` is what is happening now."""
    records = (decode_event(data) for data in page.records)
    lines = [line for record in records if record for line in _lines(record)]
    return printable("\n".join(filter(None, (*lines, *unlogged))).strip())


def _lines(record: r.Event) -> Iterator[str]:
    match record:
        case r.Prompted():
            yield f"\n> {record.text}\n"
        case r.Replied():
            for block in record.content:
                if block["type"] == "text":
                    yield block["text"]
                elif block["type"] == "tool_use":
                    yield f"* {r.call_in(block)[0]} {record.subjects.get(block['id'], '')}".rstrip()
        case r.CallEnded():
            shown = record.text.strip().splitlines()[-5:] if record.outcome != "done" else []
            yield from (f"    {line}" for line in shown or filter(None, [record.summary]))
        case r.Asked():
            yield f"? {record.dialog.title}"
        case r.Noticed():
            yield f"[{record.text}]"
        case r.TurnEnded() if record.outcome != "done":
            yield f"[{record.message or record.outcome}]"
