"""The forms of git that only read."""

from roost.app.permissions.shell.options import is_flag, mentions, split
from roost.app.permissions.shell.syntax import Word

_VALUED_GLOBALS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_HARMLESS_GLOBALS = ("--no-pager", "-P", "--no-optional-locks")
_READING = {
    *("status", "diff", "log", "show", "blame", "grep", "shortlog", "describe", "--version"),
    *("rev-parse", "rev-list", "ls-files", "ls-tree", "cat-file", "merge-base", "show-ref"),
    *("for-each-ref", "name-rev", "diff-tree", "check-ignore", "count-objects"),
}
_READING_ACTIONS = {
    "stash": ("list", "show"),
    "worktree": ("list",),
    "reflog": ("", "show"),
    "remote": ("", "get-url"),
    "config": ("get", "--get"),
}
_FILTERS = ("-l", "--list", "--contains", "--merged", "--no-merged", "--points-at")
_LISTING = {*_FILTERS, "-a", "-r", "-v", "--all", "--remotes", "--verbose", "--show-current"}
_LISTING |= {"--sort", "--format", "--no-color"}
_UNSAFE = ("--output", "--ext-diff", "--no-index", "-O", "--open-files-in-pager", "--help")
VALUED = ("-S", "-G", "-L", "--grep", "--format", "--pretty", "--author")


def without_global_options(arguments: tuple[Word, ...]) -> tuple[Word, ...]:
    start = 0
    while start < len(arguments) and is_flag(arguments[start]):
        start += 2 if arguments[start].spelling in _VALUED_GLOBALS else 1
    return arguments[start:]


def only_reads(arguments: tuple[Word, ...]) -> bool:
    if arguments and arguments[0].spelling in _HARMLESS_GLOBALS:
        arguments = arguments[1:]
    if not arguments or mentions(arguments, _UNSAFE, VALUED):
        return False
    subcommand, rest = arguments[0].spelling, arguments[1:]
    if subcommand in ("branch", "tag"):
        flags, names = split(rest, ())
        given = {flag for flag, _ in flags}
        is_listing = given <= (_LISTING if subcommand == "branch" else _LISTING - {"-a", "-v"})
        return is_listing and (not names or not given.isdisjoint(_FILTERS))
    if subcommand in _READING_ACTIONS:
        action = next((word.spelling for word in rest if word.spelling != "-v"), "")
        return action in _READING_ACTIONS[subcommand]
    return subcommand in _READING
