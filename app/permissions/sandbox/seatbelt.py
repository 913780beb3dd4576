"""The sandbox on macOS. The profile is checked as text, but has never run on a Mac."""

import json
import os

from roost.app.permissions.sandbox.access import Access, Zones

_PROGRAM = "/usr/bin/sandbox-exec"
_BASE = """\
(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.trustd.agent")
  (global-name "com.apple.logd"))"""
_DEVICES = '(allow file-write* file-ioctl (regex #"^/dev/(null|zero|tty.*|ptmx|fd/.*|std.*)$"))'
_RULES = {
    Access.WRITE: "(allow file-read* file-write* {0})",
    Access.READ: "(allow file-read* {0})\n(deny file-write* {0})",
    Access.HIDDEN: "(deny file-read-data file-write* network-outbound {0})",
}


def obstacle() -> str:
    return "" if os.path.exists(_PROGRAM) else f"{_PROGRAM} is missing."


def profile(zones: Zones, port: int, *, unix_sockets: bool) -> str:
    """The last rule that matches decides, so deeper paths come last."""
    lines = [_BASE, f'(allow network-outbound (remote ip "localhost:{port}"))']
    if unix_sockets:
        lines.append('(allow network-bind network-outbound (subpath "/"))')
    for path, access in sorted(zones.items(), key=lambda zone: len(zone[0].parts)):
        quoted = json.dumps(str(path), ensure_ascii=False)
        lines.append(_RULES[access].format(f"(subpath {quoted})"))
        lines.append(f"(deny file-write-unlink (literal {quoted}))")
    return "\n".join([*lines, _DEVICES])


def wrapper(zones: Zones, port: int, *, unix_sockets: bool) -> list[str]:
    return [_PROGRAM, "-p", profile(zones, port, unix_sockets=unix_sockets)]
