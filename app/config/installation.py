"""How this copy of Roost was installed, for telling the user how to change it."""

import json
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

from roost.app.config.errors import RoostError


def extra_command(extra: str) -> str:
    """It names the extra's own packages, which works wherever Roost came from."""
    from importlib.metadata import distribution

    needed = (line.partition(";") for line in distribution("roost").requires or ())
    return _install(*(name.strip() for name, _, marker in needed if extra in marker))


def update_command(version: str | None = None) -> str:
    from importlib.metadata import distribution

    origin = json.loads(distribution("roost").read_text("direct_url.json") or "{}")
    url, is_git = origin.get("url", ""), "vcs_info" in origin
    if origin.get("dir_info", {}).get("editable"):
        from urllib.parse import unquote

        step = ("switch", "--detach", f"v{version}") if version else ("pull",)
        return shlex.join(["git", "-C", unquote(url.removeprefix("file://")), *step])
    if version and url and not is_git:
        raise RoostError(f"Roost was installed from {url}. Install that version's file instead.")
    source = (f"git+{url}" if is_git else url) or "roost"
    if version:
        source += f"@v{version}" if is_git else f"=={version}"
    for receipt, tool in (("uv-receipt.toml", "uv tool"), ("pipx_metadata.json", "pipx")):
        if Path(sys.prefix, receipt).exists():
            step_again = f"install --force {shlex.quote(source)}"
            return f"{tool} {step_again if version else 'upgrade roost'}"
    return _install("--upgrade", source)


def _install(*arguments: str) -> str:
    by_pip, by_uv = (sys.executable, "-m", "pip", "install"), ("uv", "pip", "install", "--python")
    return shlex.join([*(by_pip if find_spec("pip") else (*by_uv, sys.executable)), *arguments])
