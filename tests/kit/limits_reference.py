"""The table in docs/limits.md. Each figure is the constant that the code enforces."""

import re
from importlib import import_module

from roost.app.config.units import size_label

# An input, its limit with `{module.CONSTANT:unit}` for each figure, and what happens past it.
LIMITS = """\
Settings, keys, a theme, `.mcp.json`, a flag's JSON file | {config.files.LARGEST_JSON:B} | Refused
A plugin's or marketplace's JSON | {config.plugins.manifest._LARGEST_FILE:B} | Refused
Claude Code's `.claude.json` | {config.files.LARGEST_STATE:B} | Not used
Nesting in those, or of brackets in frontmatter | {config.files.DEEPEST:levels} | Refused
A memory file, skill, command, agent or style | {config.files.LARGEST_TEXT:B} | Skipped
Its frontmatter, with YAML aliases written out | {extensions.documents._LONGEST_FRONTMATTER:B} \
| Left out; an agent is skipped
A folder of commands, agents, styles or rules | {extensions.documents._MOST_ENTRIES:entries} \
| The rest is skipped
Imports within memory files | {extensions.memory._MOST_HOPS:deep} | Not followed
`MEMORY.md` | {extensions.auto_memory._MOST_LINES:lines}, {extensions.auto_memory._MOST_BYTES:B} \
| Cut
`loop.md` | {engine.features.schedules.prompts._LARGEST_LOOP_FILE:B} | Cut
A system prompt's file | {config.files.LARGEST_TEXT:B} | Refused
A plugin | {extensions.plugins.archives.LARGEST:B}, \
{extensions.plugins.archives._MOST_FILES:files} | Not installed
Piped stdin | {cli.session._LARGEST_STDIN:B} | Refused
A line of `stream-json` | {headless.stdin._LONGEST_LINE:B} | The input ends there
A prompt or paste | The model's context | Refused
A dropped image | {client.composing.pasting._LARGEST_IMAGE:B} | Its path is pasted
`@` mentions in a prompt | {engine.features.mentions._MOST_ATTACHED:files} \
| The rest is not attached
A session's name | {fleet.names._LONGEST:characters} | Refused
A goal | {daemon.handlers.conversation._LONGEST_GOAL:characters} | Refused
A text file to read | Any size | Read a page at a time
A file to edit or replace | {tools.textfile.LARGEST_EDIT:B}, {tools.drafting._TIME_LIMIT:s} \
| Refused
The diff that is shown for one edit | {tools.diffs.LONGEST_DIFF:B} | Cut; the edit is made whole
An image, PDF or notebook to read | {tools.isolated.media._LARGEST_FILE:B} | Refused
PDF pages in one read | {tools.isolated.media._MOST_PAGES:pages}, \
{tools.isolated.media._LARGEST_PDF:B} | Refused
A file to search without ripgrep | {tools.isolated.scan._LARGEST_FILE:B} | Refused
A search | {tools.isolated.runner.TIME_LIMIT:s}, {tools.search.MOST_OUTPUT:B} found | Stopped
An untracked file in a diff or rewind | {repo.snapshots.LARGEST_UNTRACKED:B} | Left out
A command to judge by rules | {permissions.shell.parser.LONGEST_COMMAND:characters} | It asks
A command's output | {tools.shell.job.OUTPUT_KEPT:B} \
| Dropped; at {tools.shell.job.OUTPUT_LIMIT:B} the command is killed
A shell job's output | {fleet.jobs.pty_keeper._LARGEST_OUTPUT:B} or up to twice that \
| The oldest is dropped
A hook's output | {extensions.hooks.handlers.base.LONGEST_OUTPUT:B} | It is stopped
`apiKeyHelper` | {model.key_helper._TIME_LIMIT:s}, {model.key_helper._LONGEST_OUTPUT:B} \
| It is stopped
`headersHelper` | {extensions.mcp.headers._HELPER_SECONDS:s}, \
{extensions.mcp.headers._LONGEST_OUTPUT:B} | It is stopped
A status line's output | {client.status_line._MOST_BYTES:B} | Not shown
The stream of one reply | {model.stream._LARGEST_REPLY:B} | The turn fails
An error from the model's server | {model.sdk._LARGEST_ERROR:B} | Cut
An MCP message | {extensions.mcp.host.LARGEST_MESSAGE:B} | Refused
An MCP server's tools | {extensions.mcp.sdk.listing._MOST_ITEMS:tools} | The server is refused
A web page | {tools.web.download.LARGEST_PAGE:B} | Refused
A URL to fetch | {tools.web.addresses._LONGEST_URL:characters} | Refused"""


def _figure(found):
    module, name, unit = found.groups()
    value = getattr(import_module(f"roost.app.{module}"), name)
    return size_label(value) if unit == "B" else f"{value:,} {unit}"


def limit_rows():
    filled = re.sub(r"\{([\w.]+)\.(\w+):(\w+)\}", _figure, LIMITS)
    return [line.split(" | ") for line in filled.splitlines()]
