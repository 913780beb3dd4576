import msgspec

from roost.app.client.commands.registry import command
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol.topics.sandbox import ConfigureSandbox, SandboxReport

_MODES = {
    "On: confined commands run unasked": {"enabled": True, "autoAllowBashIfSandboxed": True},
    "On: commands ask as usual": {"enabled": True, "autoAllowBashIfSandboxed": False},
    "Off": {"enabled": False},
}
_OVERRIDES = {
    "A command may ask to run unconfined": {"allowUnsandboxedCommands": True},
    "Only excludedCommands run unconfined": {"allowUnsandboxedCommands": False},
}


@command("/sandbox")
async def sandbox(session: SessionClient) -> None:
    """Confine commands to the project and to approved hosts"""
    report = await session.request(ConfigureSandbox(session.id))

    async def save(item: Item) -> None:
        nonlocal report
        report = await session.request(ConfigureSandbox(session.id, item.value))
        if not _holds(item.value, report):
            raise RoostError("Saved, but a flag or managed policy overrules it.")

    def options(title: str, switches: dict[str, dict[str, bool]]) -> Tab:
        items = [
            Item(label, label, "current" if _holds(value, report) else "", value=value)
            for label, value in switches.items()
        ]
        verbs = [Verb("select:accept", "save for this project", save)]
        return Tab(items, title, verbs, warning=report.obstacle)

    def tabs() -> list[Tab]:
        state = report.obstacle or "Everything that the sandbox needs is here."
        return [
            options("Mode", _MODES),
            options("Overrides", _OVERRIDES),
            Tab(_configuration(report), "Config", intro="Change these in the sandbox setting."),
            Tab([], "Dependencies", empty=state),
        ]

    await session.front_end.pick(Picker("Sandbox", tabs))


def _holds(switches: dict[str, bool], report: SandboxReport) -> bool:
    values = msgspec.to_builtins(report.settings)
    return all(values[key] == value for key, value in switches.items())


def _configuration(report: SandboxReport) -> list[Item]:
    settings = report.settings
    rows = [
        *((host, "reachable") for host in settings.network.allowed_domains),
        *((host, "blocked") for host in settings.network.denied_domains),
        *((pattern, "runs unconfined") for pattern in settings.excluded_commands),
        *((f"${secret.name}", "hidden") for secret in settings.credentials.env_vars),
        *report.zones,
    ]
    return [Item(str(row), *row) for row in rows]
