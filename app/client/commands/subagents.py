from collections.abc import Iterator

from roost.app.client.commands.registry import command
from roost.app.client.commands.skills import inventory_of, problems_tab
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.client.transcript import Call, Note, Reply, Said, Transcript
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Code, Prose, Table
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics import extensions as x

_LONGEST_PREVIEW = 20_000


@command("/subtask")
async def subtask(session: SessionClient, task: str = "") -> None:
    """Give a side task to a background copy of this conversation"""
    if not task.strip():
        raise RoostError("Say what the subtask is: /subtask write tests for this.")
    await session.request(x.StartSubtask(session.id, task))


@command("/agents")
async def agents(session: SessionClient) -> None:
    """Open this session's subagents, or list the agent definitions"""
    inventory = await inventory_of(session)
    runs = await session.request(x.ListAgentRuns(session.id))

    async def refresh() -> None:
        runs[:] = await session.request(x.ListAgentRuns(session.id))

    async def stop(item: Item) -> None:
        await session.request(x.StopAgents(session.id, item.id))
        await refresh()

    async def read(item: Item) -> None:
        await show_subagent(session, item.id, item.label)
        await refresh()

    def tabs() -> list[Tab]:
        verbs = [
            Verb("select:accept", "open", read),
            Verb("subagents:stop", "stop", stop),
            Verb("subagents:refresh", "refresh", refresh, takes_item=False),
        ]
        started = [_run_item(run) for run in reversed(runs)]
        intro = "To add one, write .roost/agents/<name>.md, or ask the agent to."
        return [
            Tab(started, "This session", verbs, empty="No subagent has run here."),
            Tab([_definition_item(session, a) for a in inventory.agents], "Definitions", (), intro),
            *problems_tab(inventory),
        ]

    await session.front_end.pick(Picker("Agents", tabs, context="Subagents", tab=int(not runs)))


async def show_subagent(session: SessionClient, agent: str, title: str) -> None:
    """Its whole transcript, a row for each message and call."""
    items: list[Item] = []

    async def refresh() -> None:
        transcript = Transcript()
        transcript.prepend(await session.request(x.ReadAgent(session.id, agent)))
        items[:] = _entry_items(transcript)

    await refresh()
    verbs = [Verb("subagents:refresh", "refresh", refresh, takes_item=False)]
    last = items[-1].id if items else ""
    await session.front_end.pick(
        Picker(title, lambda: [Tab(list(items), verbs=verbs)], context="Subagents", selected=last)
    )


def _entry_items(transcript: Transcript) -> Iterator[Item]:
    for index, entry in enumerate(transcript):
        if isinstance(entry, Call):
            ended = entry.ended
            body = (ended.diff or Code(excerpt(ended.text, _LONGEST_PREVIEW)),) if ended else ()
            state = (ended.summary or ended.outcome) if ended else "running"
            yield Item(str(index), _first_line(f"{entry.tool} {entry.subject}"), state, "", body)
        elif isinstance(entry, (Said, Reply, Note)):
            sign = "> " if isinstance(entry, Said) else ""
            kind = "thinking" if isinstance(entry, Reply) and entry.kind == "thinking" else ""
            preview = (Prose(excerpt(entry.text, _LONGEST_PREVIEW)),)
            yield Item(str(index), sign + _first_line(entry.text), kind, preview=preview)


def _first_line(text: str) -> str:
    return text.strip()[:200].partition("\n")[0]


def _run_item(run: x.AgentRun) -> Item:
    preview = (Prose(run.progress or "It has just started."),)
    return Item(run.agent, f"{run.kind}: {run.description}", run.state, preview=preview)


def _definition_item(session: SessionClient, agent: x.AgentEntry) -> Item:
    facts = [("Tools", agent.tools), ("Model", agent.model)]
    if agent.source not in ("bundled", "flag"):
        facts.append(("File", session.short_path(agent.path)))
    preview = (Prose(agent.description), Table("", tuple(facts)))
    return Item(agent.name, agent.name, agent.source, preview=preview, keywords=agent.description)
