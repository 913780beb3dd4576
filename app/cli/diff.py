"""`roost diff`."""

import sys

import msgspec

from roost.app.cli.shell import launch_here, row_parser, service
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import FindRow
from roost.app.protocol.topics.landing import LEFT_OUT, Changes, FileDiff, ReadChanges, ReadPatch


def main(arguments: list[str]) -> int:
    parser = row_parser("diff", "Print all that a session has changed, committed or not.")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--stat", action="store_true", help="a line for each file")
    form("--json", action="store_true", help="files and hunks, for a script")
    options = parser.parse_args(arguments)
    row = service().request(FindRow(options.session))
    if options.stat or options.json:
        changes = service().request(ReadChanges(row.id, launch_here()))
        output, left_out = (_stat if options.stat else _json)(changes), changes.left_out
    else:
        output, left_out = service().request(ReadPatch(row.id, launch_here()))
    if sys.stdout.isatty():
        output = printable(output.decode(errors="replace")).encode()
    sys.stdout.buffer.write(output)
    for name in left_out:
        print(printable(f"{LEFT_OUT}: {name}"), file=sys.stderr)
    return 0


def _json(changes: Changes) -> bytes:
    return msgspec.json.encode(changes) + b"\n"


def _stat(changes: Changes) -> bytes:
    return "".join(map(_summary, changes.files)).encode()


def _summary(file: FileDiff) -> str:
    counts = f"+{file.count('+')} −{file.count('-')}" if file.hunks else ""
    return "  ".join(filter(None, (f"{file.kind:<8}{file.name}", counts, file.note))) + "\n"
