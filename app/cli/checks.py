"""What `roost doctor` looks at. Each check changes nothing, and sends nothing anywhere."""

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from typing import Literal, NamedTuple

import roost
from roost.app.config.credentials import find_endpoint
from roost.app.config.installation import extra_command
from roost.app.config.launch import Launch
from roost.app.config.runtime import Runtime
from roost.app.config.settings import SettingsFiles
from roost.app.model.cloud_sign_in import require_library
from roost.app.model.route import route_to, with_identity
from roost.app.permissions.rules import parse_rules
from roost.app.permissions.sandbox.scope import obstacle
from roost.app.protocol.handshake import this_build
from roost.app.protocol.link import Link
from roost.app.protocol.text import counted

_GIT_FOR_RADAR = (2, 38)
_MICROPHONE = "import sounddevice as s; print(s.query_devices(kind='input')['name'])"


class Finding(NamedTuple):
    level: Literal["ok", "note", "problem"]
    text: str
    """Unless all is well, it says how to put things right."""


def _install(launch: Launch) -> Iterator[Finding]:
    yield Finding("ok", f"Roost {roost.__version__} on Python {platform.python_version()}")
    textual = find_spec("textual")
    if textual and textual.origin and not Path(cache_from_source(textual.origin)).exists():
        yield Finding("note", "Libraries are not compiled yet. With uv, add --compile-bytecode.")
    home = launch.paths.roost
    if not os.access(next(filter(Path.exists, (home, *home.parents))), os.W_OK):
        yield Finding("problem", f"{home} cannot be written. Correct that, or set ROOST_HOME.")


def _settings(launch: Launch) -> Iterator[Finding]:
    settings = SettingsFiles(launch).current()
    problems = [*settings.warnings, *parse_rules(settings.rules)[1]]
    yield from (Finding("problem", problem) for problem in problems)
    if settings.withheld:
        waiting = counted(len(settings.withheld), "setting")
        yield Finding("note", f"{waiting} here will apply once you run `roost trust`.")
    if not problems:
        sources = dict.fromkeys(entry.source for entry in settings.entries)
        yield Finding("ok", ", ".join(sources) or "the defaults")


def _credentials(launch: Launch) -> Iterator[Finding]:
    settings = SettingsFiles(launch).current()
    endpoint = find_endpoint(settings, launch.paths)
    with_identity(route_to(endpoint.url, endpoint.secret, True, settings.env))
    if endpoint.cloud:
        require_library(endpoint.cloud)
    is_untried = endpoint.helper or (endpoint.cloud and not endpoint.cloud.key_variable)
    if is_untried:
        yield Finding("note", f"{endpoint.description}. Not tried here; `roost -p hi` tries it.")
    else:
        yield Finding("ok", endpoint.description)


def _git(launch: Launch) -> Iterator[Finding]:
    if not shutil.which("git"):
        yield Finding("problem", "Install git: worktrees, diffs and landing need it.")
        return
    version = _run("git", "--version").stdout.strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _GIT_FOR_RADAR:
        yield Finding("note", f"{version}. Install 2.38 or later for the conflict radar.")
    else:
        yield Finding("ok", version)
    if _run("git", "-C", "/", "var", "GIT_AUTHOR_IDENT").returncode:
        yield Finding("note", "Set user.name and user.email with `git config --global`, to commit.")
    if not shutil.which("rg"):
        yield Finding("note", "Install ripgrep to make searches faster.")


def _service(launch: Launch) -> Iterator[Finding]:
    try:
        link = Link.dial(Runtime(launch.paths), "status")
    except TimeoutError:
        yield Finding("problem", "It does not answer. `roost daemon stop` ends it.")
        return
    if not link:
        yield Finding("ok", "not running; the first session starts it")
        return
    link.close()
    yield Finding("ok", f"running, with {counted(link.welcome.sessions, 'session')}")
    if this_build().is_newer_than(link.welcome.build):
        yield Finding("note", "It is an older build. The next session replaces it.")


def _sandbox(launch: Launch) -> Iterator[Finding]:
    is_on = SettingsFiles(launch).current().values.sandbox.enabled
    if why := obstacle():
        yield Finding("problem" if is_on else "note", f"It cannot run: {why}")
    else:
        yield Finding("ok", "on" if is_on else "available; /sandbox turns it on")


def _clipboard(launch: Launch) -> Iterator[Finding]:
    import pyperclip

    copy: object = pyperclip.determine_clipboard()[0]
    if copy:
        yield Finding("ok", "the system's")
    else:
        yield Finding("note", "Copying relies on the terminal (OSC 52). Install wl-copy or xclip.")


def _audio(launch: Launch) -> Iterator[Finding]:
    if not find_spec("faster_whisper"):
        yield Finding("note", f"For dictation, run: {extra_command('voice')}")
        return
    probe = _run(sys.executable, "-I", "-c", _MICROPHONE)
    if not probe.returncode:
        yield Finding("ok", probe.stdout.strip())
    elif "PortAudio library not found" in probe.stderr:
        yield Finding("note", "For dictation, install PortAudio (libportaudio2), arecord or SoX.")
    else:
        yield Finding("note", "No microphone was found. For dictation, choose a default input.")


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


CHECKS: dict[str, Callable[[Launch], Iterator[Finding]]] = {
    "install": _install,
    "settings": _settings,
    "credentials": _credentials,
    "git": _git,
    "service": _service,
    "sandbox": _sandbox,
    "clipboard": _clipboard,
    "audio": _audio,
}
