"""The flags that start a session, by area.

An area's `add(parser)` declares its flags, and its `read(options)` gives their `Flags` fields.
"""

from roost.app.cli.flags import (
    background,
    debug,
    extensions,
    mcp,
    model,
    permissions,
    plugins,
    printing,
    refused,
    remote,
    screen,
    sessions,
    settings,
    system_prompt,
    thinking,
    worktrees,
)

AREAS = (
    sessions,
    system_prompt,
    background,
    remote,
    worktrees,
    model,
    thinking,
    permissions,
    settings,
    extensions,
    plugins,
    mcp,
    screen,
    printing,
    debug,
    refused,
)
