"""The list behind /plugin, and the questions that a change to plugins can raise."""

from collections.abc import Awaitable, Callable
from functools import partial

from roost.app.client.asking import ask_for_text
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.config.launch import Scope
from roost.app.protocol.dialogs import Body, Choice, Code, Dialog, Field, Prose, Table
from roost.app.protocol.text import counted
from roost.app.protocol.topics import plugins as p

_WARNING = "A plugin's hooks and servers run as you, without asking. Install only what you trust."
_SCOPES: dict[Scope, str] = {
    "user": "Install for me, in every project",
    "project": "Install for everyone on this project",
    "local": "Install for me, in this project",
}
_NO_MARKETPLACE = "There are no marketplaces."


async def change_plugins(session: SessionClient, change: p.Change) -> None:
    answers: dict[str, bool] = {}
    while (outcome := await session.request(p.ChangePlugins(session.id, change, answers))).question:
        title, _, subject = outcome.question.partition("\n")
        answers[outcome.question] = await _agrees(session, title, Code(subject))
    session.note("info", "\n".join(outcome.lines))
    session.front_end.preferences.refresh()
    if change.verb in ("install", "enable") and not change.options:
        for plugin in (await session.request(p.ListPlugins(session.id))).plugins:
            is_lacking = any(each.is_required and not each.is_set for each in plugin.options)
            if is_lacking and change.subject in (plugin.id, plugin.id.partition("@")[0]):
                await configure(session, plugin)


async def configure(session: SessionClient, plugin: p.PluginEntry) -> None:
    fields = tuple(Field(o.key, o.title, o.value, o.is_secret) for o in plugin.options)
    table = Table("", tuple((o.title, _about(o)) for o in plugin.options))
    dialog = Dialog(f"Options of {plugin.id}", (table,), (Choice("ok", "Save", fields=fields),), "")
    if (answer := await session.front_end.ask(dialog)).choice == "ok":
        values = {f.name: answer.values[f.name].strip() for f in fields}
        if changed := {f.name: values[f.name] for f in fields if values[f.name] != f.value}:
            await change_plugins(session, p.Change("configure", plugin.id, options=changed))


class PluginList:
    def __init__(self, session: SessionClient, found: p.Overview) -> None:
        self._session, self._found, self._progress = session, found, ""
        first = 0 if found.plugins else 1 if found.offers else 2
        self.picker = Picker("Plugins", self._tabs, context="Plugins", tab=first)

    def _tabs(self) -> list[Tab]:
        found = self._found
        installed = [
            Verb("select:accept", "manage", self._manage),
            Verb("plugins:toggle", "on or off", self._toggle),
        ]
        markets = [
            Verb("plugins:addMarketplace", "add", self._add, takes_item=False),
            Verb("plugins:updateMarketplace", "update", self._update),
            Verb("plugins:removeMarketplace", "remove", self._remove),
        ]
        offers, install = (
            [*map(_offer, found.offers)],
            Verb("select:accept", "install", self._install),
        )
        nothing_new = "All of them are installed." if found.marketplaces else _NO_MARKETPLACE
        tabs = [
            Tab([*map(_plugin, found.plugins)], "Installed", installed, empty="None is installed."),
            Tab(offers, "Discover", [install], empty=nothing_new),
            Tab(
                [*map(_market, found.marketplaces)], "Marketplaces", markets, empty=_NO_MARKETPLACE
            ),
            Tab([Item(text, text, preview=(Prose(text),)) for text in found.problems], "Problems"),
        ]
        return [tab._replace(intro=self._progress) for tab in tabs]

    async def _doing(self, progress: str, work: Callable[[], Awaitable[None]]) -> None:
        self._progress = progress
        self.picker.refresh()
        try:
            await work()
        finally:
            self._progress = ""
            self._found = await self._session.request(p.ListPlugins(self._session.id))
            self.picker.refresh()

    async def _change(self, change: p.Change) -> None:
        progress = f"Working: {change.verb} {change.subject}…"
        await self._doing(progress, partial(change_plugins, self._session, change))

    async def _toggle(self, item: Item) -> None:
        is_off = item.value.state == "disabled"
        await self._change(p.Change("enable" if is_off else "disable", item.id))

    async def _manage(self, item: Item) -> None:
        plugin: p.PluginEntry = item.value
        verbs: list[p.Verb] = ["enable" if plugin.state == "disabled" else "disable"]
        if plugin.options:
            verbs.append("configure")
        verbs += ("update", "uninstall")
        choices = tuple(Choice(verb, verb.capitalize()) for verb in verbs)
        answer = await self._session.front_end.ask(Dialog(plugin.id, _details(plugin), choices, ""))
        if answer.choice == "configure":
            await self._doing("", partial(configure, self._session, plugin))
        elif chosen := next((verb for verb in verbs if verb == answer.choice), None):
            await self._change(p.Change(chosen, plugin.id))

    async def _install(self, item: Item) -> None:
        choices = tuple(Choice(scope, label) for scope, label in _SCOPES.items())
        dialog = Dialog(
            f"Install {item.id}?", (*_offered(item.value), Prose(_WARNING)), choices, ""
        )
        answer = await self._session.front_end.ask(dialog)
        if scope := next((scope for scope in _SCOPES if scope == answer.choice), None):
            await self._change(p.Change("install", item.id, scope))
            # It has left this tab, which would otherwise be the only sign of success.
            self.picker.show_tab(0, selected=item.id)

    async def _add(self) -> None:
        label = "owner/repository, a URL or ./folder"
        front_end = self._session.front_end
        if source := await ask_for_text(front_end, "Add a marketplace", label, verb="Add it"):
            await self._change(p.Change("marketplace add", source))

    async def _update(self, item: Item) -> None:
        await self._change(p.Change("marketplace update", item.id))

    async def _remove(self, item: Item) -> None:
        if await _agrees(self._session, f"Remove {item.id}?", Prose("Its plugins go with it.")):
            await self._change(p.Change("marketplace remove", item.id))


async def _agrees(session: SessionClient, title: str, body: Body) -> bool:
    dialog = Dialog(title, (body,), (Choice("no", "No"), Choice("yes", "Yes")), "no")
    return (await session.front_end.ask(dialog)).choice == "yes"


def _about(option: p.OptionEntry) -> str:
    kept = " Leave it empty to keep it." if option.is_secret and option.is_set else ""
    return f"{'Required. ' if option.is_required else ''}{option.description}{kept}"


def _details(plugin: p.PluginEntry) -> tuple[Body, ...]:
    texts = filter(None, [plugin.description, *plugin.notes])
    return *map(Prose, texts), Table("", plugin.facts())


def _plugin(plugin: p.PluginEntry) -> Item:
    notes = counted(len(plugin.notes), "note") if plugin.notes else ""
    detail = " · ".join(filter(None, [notes, plugin.version, plugin.state]))
    return Item(plugin.id, plugin.id, detail, "", _details(plugin), plugin.description, plugin)


def _offered(offer: p.OfferEntry) -> tuple[Body, ...]:
    return Prose(offer.description), Table("", (("Source", offer.source),))


def _offer(offer: p.OfferEntry) -> Item:
    name, _, marketplace = offer.id.rpartition("@")
    return Item(offer.id, name, marketplace, "", _offered(offer), offer.description, offer)


def _market(market: p.MarketEntry) -> Item:
    facts = {"Source": market.address, "Read from": market.keeper, "Problem": market.problem}
    table = Table("", tuple(fact for fact in facts.items() if fact[1]))
    detail = "unavailable" if market.problem else counted(market.size, "plugin")
    return Item(market.name, market.name, detail, preview=(table,))
