"""What the commands of sessions and shell jobs are using. Nothing is measured until it is asked."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from roost.app.config.launch import OWNER
from roost.app.protocol.text import readable_name
from roost.app.protocol.topics.costs import ProcessUse

_SAMPLE_SECONDS = 0.2


def measure(folders: Mapping[str, Path]) -> dict[str, list[ProcessUse]]:
    """The processes whose owner's mark lies in each folder, the busiest first. Blocks."""
    found = list(_owned(folders))
    if found:
        time.sleep(_SAMPLE_SECONDS)
    uses: dict[str, list[ProcessUse]] = {key: [] for key in folders}
    for key, process, command in found:
        with suppress(OSError, psutil.Error):
            uses[key].append(_use_of(process, command))
    for each in uses.values():
        each.sort(key=lambda use: (not use.ports, -use.cpu_percent, -use.memory_bytes))
    return uses


def _owned(folders: Mapping[str, Path]) -> Iterator[tuple[str, psutil.Process, str]]:
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if not (owner := (process := psutil.Process(pid)).environ().get(OWNER)):
                continue
            for key, folder in folders.items():
                if Path(owner).is_relative_to(folder) and (command := _command_of(process, owner)):
                    process.cpu_percent()
                    yield key, process, command


def _command_of(process: psutil.Process, owner: str) -> str:
    """Empty for the wrappers that Roost puts around a command."""
    words = process.cmdline()
    if not words or "roost-job" in words or owner in words or words == ["cat", "-u"]:
        return ""
    if Path(words[-1]).parent == Path(owner):
        return "shell: " + Path(words[-1], "command").read_text("utf-8")
    return readable_name(" ".join((Path(words[0]).name, *words[1:])))


def _use_of(process: psutil.Process, command: str) -> ProcessUse:
    sockets = process.net_connections("tcp")
    ports = {each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN}
    return ProcessUse(
        process.pid, command, tuple(sorted(ports)), process.cpu_percent(), process.memory_info().rss
    )
