"""The programs whose use of files Roost knows."""

import sys
from typing import Literal, NamedTuple

from roost.app.permissions.shell import git

Use = Literal["list", "read", "search", "write", "remove"]
"""To search is to read, and to remove is to write, all that is under a folder."""


class Program(NamedTuple):
    operands: Use | None = "read"
    """None if they are not paths."""
    texts: tuple[str, ...] = ()
    """Flags whose value is not a path. Any other value is taken for a file that is read."""
    files: tuple[str, ...] = ()
    unsafe: tuple[str, ...] = ()
    """Flags that write, run something, or open files that the command does not name."""
    script_flags: tuple[str, ...] | None = None
    """The first operand is a pattern or a script, unless one of these flags gave it."""

    @property
    def valued(self) -> tuple[str, ...]:
        return self.texts + self.files


def _program(
    operands: Use | None = "read",
    texts: str = "",
    files: str = "",
    unsafe: str = "",
    script_flags: str | None = None,
) -> Program:
    scripts = None if script_flags is None else tuple(script_flags.split())
    return Program(
        operands, tuple(texts.split()), tuple(files.split()), tuple(unsafe.split()), scripts
    )


_GREP = _program(
    texts="-e -A -B -C -m --regexp --include --exclude --exclude-dir",
    files="-f --file",
    unsafe="-R --dereference-recursive",
    script_flags="-e -f --regexp --file",
)
_FD = _program(
    "list",
    texts="-e -t -d -E",
    unsafe="-x -X -l --exec --exec-batch --list-details --base-directory --search-path",
    script_flags="",
)
_CONTAINERS = _program(
    None, unsafe="-H -c -r --host --context --url --connection --identity --config --remote"
)

READERS = {
    **dict.fromkeys(("cat", "cmp", "comm", "fmt", "nl", "pr", "tsort", "uniq"), Program()),
    **dict.fromkeys(("head", "tail"), _program(texts="-n -c")),
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP),
    **dict.fromkeys(("fd", "fdfind"), _FD),
    **dict.fromkeys(("docker", "podman"), _CONTAINERS),
    **dict.fromkeys(("ls", "stat", "realpath", "cd"), Program("list")),
    **dict.fromkeys(("test", "[", "[["), _program("list", unsafe="-v -R")),
    **dict.fromkeys(("echo", "pwd", "which", "seq", "expr", "numfmt", "tr"), Program(None)),
    **dict.fromkeys(("getconf", "tput", "lsof", "pgrep", "true", "false"), Program(None)),
    **dict.fromkeys(("basename", "dirname"), Program(None)),
    "rg": _program(
        "search",
        texts="-e -A -B -C -m -g -t -T -r --regexp --glob --type",
        files="-f --file",
        unsafe="-L -z --follow --pre --search-zip --hostname-bin",
        script_flags="-e -f --regexp --file --files",
    ),
    "diff": _program("search"),
    "wc": _program(unsafe="--files0-from"),
    "du": _program("list", unsafe="--files0-from"),
    "cut": _program(texts="-d -f -c -b --delimiter"),
    "paste": _program(texts="-d --delimiters"),
    "column": _program(texts="-s -o -c"),
    "sort": _program(texts="-t -k", unsafe="-o -T --output --compress-program --files0-from"),
    "file": _program(unsafe="-m -f -C --magic-file --files-from --compile"),
    "printf": _program(None, unsafe="-v"),
    "ss": _program(None, unsafe="-K -D -F --kill --diag --filter"),
    "man": _program(None, unsafe="-P -H -C -M -l -X --pager --html --config-file --local-file"),
    "help": _program(None, unsafe="-P -H"),
    "sed": _program(
        texts="-e --expression" + (" -i -I" if sys.platform == "darwin" else ""),
        files="-f --file",
        unsafe="-f --file",
        script_flags="-e -f --expression --file",
    ),
    "awk": _program(texts="-F -v", files="-f", unsafe="-f", script_flags="-f"),
    "find": _program("list", unsafe="-delete"),
    "git": Program("read", git.VALUED, unsafe=("--output",)),
}
EDITORS = {
    "mkdir": _program("write", texts="-m --mode"),
    "touch": _program("write", texts="-d -t --date", files="-r"),
    "rmdir": _program("write"),
    "rm": _program("remove"),
    "mv": _program("remove", unsafe="-t -S --target-directory --suffix"),
    "cp": _program(
        "search",
        unsafe="-t -S -s -l -L --target-directory --suffix --symbolic-link --link --parents "
        "--dereference",
    ),
}
"""Those that accept-edits mode lets through, along with `sed -i`."""
OTHERS = {"tee": _program("write"), "pushd": Program("list")}
