"""`roost inbox`."""

import json
import time
from collections.abc import Iterator

import msgspec

from roost.app.cli.parser import Parser
from roost.app.cli.shell import service
from roost.app.client.body_text import body_text
from roost.app.client.inbox.items import Waiting, waiting_in
from roost.app.client.labels import duration_label
from roost.app.protocol.text import revealed
from roost.app.protocol.topics.fleet import ListRows


def main(arguments: list[str]) -> int:
    parser = Parser("roost inbox", description="Print every waiting question, oldest first.")
    parser.add_argument("--json", action="store_true", help="an array, for a script")
    options = parser.parse_args(arguments)
    waiting = waiting_in(service().request(ListRows()))
    if options.json:
        print(json.dumps(msgspec.to_builtins([*map(_entry, waiting)])))
    elif waiting:
        print(revealed("\n\n".join("\n".join(_lines(each)) for each in waiting)))
        print("\nroost answer <ticket> <number or words>")
    else:
        print("Nothing is waiting for you.")
    return 0


def _entry(waiting: Waiting) -> dict[str, object]:
    return {
        "ticket": waiting.ticket,
        "sessions": [row.id for row, _ in waiting.askers],
        "title": waiting.dialog.title,
        "body": waiting.dialog.body,
        "choices": [choice.label for choice in waiting.dialog.choices],
    }


def _lines(waiting: Waiting) -> Iterator[str]:
    dialog, now = waiting.dialog, time.time()
    waited = duration_label(now - (waiting.first.blocked_since or now))
    yield f"{waiting.ticket}  {waiting.names} · {waited}"
    choices = (f"{number}. {choice.label}" for number, choice in enumerate(dialog.choices, 1))
    for text in filter(None, (dialog.title, *map(body_text, dialog.body), dialog.reason, *choices)):
        yield from (f"  {line}" for line in text.split("\n"))
