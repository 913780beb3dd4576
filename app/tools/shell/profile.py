"""The user's shell, with the aliases and functions that they have at a terminal."""

import os
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from roost.app.tools.errors import ToolError

# Completion functions, named with one underscore, are most of a profile and of no use here.
_CAPTURE = {
    "bash": """shopt -p extglob globstar nullglob
        for name in $(compgen -A function); do
            case $name in _[!_]*) ;; *) declare -f "$name" ;; esac
        done
        echo shopt -s expand_aliases; alias -p""",
    "zsh": "echo unalias -a; functions -- ${(k)functions:#_[^_]*}; alias -L",
}
# An alias with -i would ask a question that nobody can answer, and then do nothing.
_RUN = """[ -s {profile} ] && . {profile} >/dev/null 2>&1
unalias rm cp mv 2>/dev/null
[ -n "$CLAUDE_ENV_FILE" ] && . "$CLAUDE_ENV_FILE"
roost_job=$1; shift
trap 'builtin pwd -P >|"$roost_job/directory"' EXIT
eval "$(<"$roost_job/command")"
"""


def choose_shell(env: Mapping[str, str]) -> str:
    for name in (env.get("CLAUDE_CODE_SHELL"), env.get("SHELL"), "bash", "zsh", "/bin/bash"):
        if (
            name
            and os.path.basename(name) in _CAPTURE
            and (found := shutil.which(name, path=env.get("PATH")))
        ):
            return found
    raise ToolError("Neither bash nor zsh is installed, so commands cannot run.")


def capture_script(shell: str, profile: Path) -> str:
    """Start-up files load only in an interactive shell, and may print anything while they do."""
    capture = f"{{ {_CAPTURE[os.path.basename(shell)]}\n}} >|{shlex.quote(str(profile))}"
    return f"{shlex.quote(shell)} -i -c {shlex.quote(capture)}"


def run_script(profile: Path) -> str:
    return _RUN.format(profile=shlex.quote(str(profile)))
