"""`roost agents`. Status bars poll its `--json`, so that path loads as little as it can."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from roost.app.cli.parser import Parser
from roost.app.config.paths import Paths
from roost.app.config.runtime import Runtime, machine_key

Listed = tuple[str, dict[str, Any]]
"""The directory that a session was started in, and its entry."""


def main(arguments: list[str]) -> int:
    if "--json" not in arguments:
        from roost.app.cli.agent_view import main as show

        return show(arguments)
    parser = Parser("roost agents", description="List sessions for a script.")
    parser.add_argument("--json", action="store_true", help="print an array and exit")
    parser.add_argument("--all", action="store_true", help="include finished ones that are asleep")
    parser.add_argument("--cwd", metavar="PATH", help="only those started under this folder")
    options = parser.parse_args(arguments)
    root = Path(os.path.expanduser(options.cwd)).resolve() if options.cwd else None
    paths = Paths(os.environ)
    entries = [
        entry
        for directory, entry in (*_rows(paths), *_rows_of_hosts(paths))
        if (options.all or "status" in entry or entry["state"] in ("working", "blocked"))
        and (not root or Path(directory).is_relative_to(root))
    ]
    # A host that shares this home folder lists the same sessions.
    entries = list({entry["id"]: entry for entry in reversed(entries)}.values())
    entries.sort(key=lambda entry: entry["startedAt"])
    print(json.dumps(entries, indent=2 if sys.stdout.isatty() else None))
    return 0


def _rows(paths: Paths) -> list[Listed]:
    runtime = Runtime(paths)
    with suppress(OSError, ValueError, KeyError), runtime.roster_lock.open("r+b") as lock:
        # It fails while the file is behind the worker.
        os.lockf(lock.fileno(), os.F_TEST, 0)
        posted = json.loads(paths.roster.read_bytes())
        if posted["worker"] == [machine_key(), runtime.holder_of(runtime.worker_lock)]:
            return list(posted["rows"])
    # A worker that is listening may have a first row that it has yet to save.
    if not (runtime.socket.exists() or any(paths.jobs.glob("*"))):
        return []
    from roost.app.cli.shell import local_service
    from roost.app.protocol.listing import listing_entry
    from roost.app.protocol.topics.fleet import ListRows

    return [(row.directory, listing_entry(row)) for row in local_service().request(ListRows())]


def _rows_of_hosts(paths: Paths) -> list[Listed]:
    if not (paths.settings.is_file() and b'"hosts"' in paths.settings.read_bytes()):
        return []
    from roost.app.cli.shell import service
    from roost.app.protocol.listing import listing_entry
    from roost.app.protocol.topics.fleet import ListRows

    rows = service().of_hosts(ListRows())
    return [(row.directory, listing_entry(row)) for row in rows]
