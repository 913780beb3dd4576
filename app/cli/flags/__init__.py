"""The flags that start a session, by area.

An area's `add(parser)` declares its flags, and its `read(options)` gives their `Flags` fields.
"""

from roost.app.cli.flags import model, permissions, printing, sessions, settings

AREAS = (
    sessions,
    model,
    permissions,
    settings,
    printing,
)
