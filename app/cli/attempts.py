"""`roost attempts`, and `roost --attempts`."""

import time
from argparse import Namespace

from roost.app.cli.columns import in_columns
from roost.app.cli.shell import launch_here, row_parser, service
from roost.app.config.launch import Launch
from roost.app.protocol.text import printable
from roost.app.protocol.topics.attempts import StartAttempts, models_in
from roost.app.protocol.topics.fleet import FindRow, ListRows
from roost.app.protocol.topics.review import ReadSheet, RunCheck


def main(arguments: list[str]) -> int:
    from roost.app.client.attempts.contest import attempts_with, facts_of
    from roost.app.client.changes.words import plain

    description = "Compare the attempts that a session is one of, or else the latest."
    parser = row_parser("attempts", description, is_optional=True)
    parser.add_argument("--check", action="store_true", help="run land.check on the finished ones")
    options = parser.parse_args(arguments)
    named = service().request(FindRow(options.session)) if options.session else None
    table = []
    for row in attempts_with(named, service().request(ListRows())):
        if options.check and not row.is_active:
            service().request(RunCheck(row.id, launch_here()))
            row = service().request(FindRow(row.id))
        sheet = service().request(ReadSheet(row.id, launch_here()))
        table.append([row.id, row.label, *map(plain, facts_of(row, sheet, time.time()))])
    print(printable(in_columns(table)))
    return 0


def start(launch: Launch, options: Namespace, prompt: str) -> int:
    rows = service().request(StartAttempts(launch, prompt, models_in(options.attempts)))
    for row in rows:
        print(printable(" · ".join(("backgrounded", row.id, row.name, row.model))))
    print(f"  roost attempts {rows[0].id}   compare them, as alt+a does in `roost agents`")
    print("  roost land <id>           land one")
    return 0
