"""What `/init` asks of the agent."""

INIT = """\
Write a CLAUDE.md at the top of this repository for the coding agents that will work here.

First read the README, the build and CI configuration, any existing instructions (CLAUDE.md, \
AGENTS.md, .cursor/rules, .github/copilot-instructions.md) and enough source to see how the parts \
fit. Then write down only what an agent could not quickly work out: the commands to build, lint, \
test and run a single test; the architecture that takes several files to see; conventions that \
differ from the language's defaults; and traps. State nothing that you have not checked, list no \
files for their own sake, and keep it under 100 lines. If CLAUDE.md or AGENTS.md exists, improve \
that file rather than replacing or repeating it."""
