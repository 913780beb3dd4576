from roost.app.client.commands.registry import command
from roost.app.client.commands.scriptable import AnySession
from roost.app.config.env import switch
from roost.app.protocol.requests import Submit

_INIT = """\
Write a CLAUDE.md at the top of this repository for the coding agents that will work here.

First read the README, the build and CI configuration, any existing instructions (CLAUDE.md, \
AGENTS.md, .cursor/rules, .github/copilot-instructions.md) and enough source to see how the parts \
fit. Then write down only what an agent could not quickly work out: the commands to build, lint, \
test and run a single test; the architecture that takes several files to see; conventions that \
differ from the language's defaults; and traps. State nothing that you have not checked, list no \
files for their own sake, and keep it under 100 lines. If CLAUDE.md or AGENTS.md exists, improve \
that file rather than replacing or repeating it."""
_INTERVIEW = (
    " Before you write, ask me with AskUserQuestion about what the code cannot tell you, and "
    "whether I also want skills or hooks. Show me your proposal first."
)


@command("/init", waits=True)
async def init(session: AnySession, guidance: str = "") -> None:
    """Have the agent write this project's CLAUDE.md"""
    asks = session.launch.interactive and switch(session.launch.env, "CLAUDE_CODE_NEW_INIT")
    await session.request(Submit(session.id, f"{_INIT}{_INTERVIEW * asks}\n\n{guidance}".strip()))
