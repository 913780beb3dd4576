"""A `Picker` as numbered lines. A number chooses, and a verb's name before it acts."""

import inspect
import re
from collections.abc import Iterator

from roost.app.client.front_end import FrontEnd
from roost.app.client.picker import Item, Picked, Picker, Verb
from roost.app.config.errors import RoostError
from roost.app.line.answer_line import AnswerLine, Pressed, selection_label
from roost.app.line.entries import note_lines
from roost.app.line.speech import body_lines, exact, phrase, worded
from roost.app.line.stage import Stage
from roost.keymaps.actions import ACTIONS, key_for

_PAGE = 20
_TYPED = re.compile(r"(.*?) *(\d{1,6})?", re.ASCII | re.DOTALL)
_ACCEPT = "select:accept"
_STEPS = {"select:next": 1, "select:previous": -1}
_TABS = {"tabs:next": 1, "tabs:previous": -1}
_PAGES = {"scroll:pageDown": 1, "scroll:pageUp": -1}
_WORDS = {"more": "scroll:pageDown", "back": "scroll:pageUp", "show": "show", "list": "list"}
_WORDS |= {"close": "select:cancel", "cancel": "select:abort"}
Block = tuple[str, ...]


def word_for(verb: Verb) -> str:
    """`resume:allProjects` is typed as `all projects`."""
    return re.sub("(?=[A-Z])", " ", verb.action.partition(":")[2]).lower()


class Picking:
    def __init__(self, stage: Stage, front_end: FrontEnd, picker: Picker) -> None:
        self._stage, self._picker = stage, picker
        self._line = AnswerLine(stage, front_end, picker.context, "Select", "Tabs", "Scroll")
        self._listed: list[Item] = []
        """A number means the row that was read with it, however a live list has changed since."""
        self._heard: list[Block] = []
        self._has_moved = self._was_warned = False

    async def picked(self) -> Picked:
        picker, line = self._picker, self._line
        picker.on_change = lambda: line.end(Pressed("")) if picker.picked else None
        with self._stage.opened(line, picker.title):
            self._stage.tell(picker.title)
            await self._read_out()
            while not picker.picked:
                line.actions.clear()
                line.ends_on("select:cancel", "select:abort", *_STEPS, *_TABS, *_PAGES)
                line.ends_on(*(verb.action for verb in picker.tab.verbs))
                typed = await line.read(selection_label(len(self._listed), leaving="close"))
                with self._stage.reporting():
                    await (self._do(typed) if isinstance(typed, Pressed) else self._obey(typed))
            if not picker.picked.item:
                self._stage.tell("Closed.")
        return picker.picked

    async def _obey(self, typed: str) -> None:
        picker, match = self._picker, _TYPED.fullmatch(typed.strip())
        assert match
        word, number = match[1].lower(), match[2]
        titles = [tab.title.lower() for tab in picker.tabs]
        action = self._action_named(word) if word else _ACCEPT
        if word and word in titles and not action:
            await self._do("tabs:next", titles.index(word) - picker.tab_index)
        elif word.startswith("/") or (picker.always_filters and not action):
            picker.filter(typed.strip().removeprefix("/"))
            await self._read_out()
        elif not action:
            self._stage.console.say("That is not one of the choices.", *self._hints())
        elif number or word or self._has_moved:
            if number:
                self._select(int(number))
            await self._do(action)

    def _action_named(self, word: str) -> str | None:
        verbs = self._picker.tab.verbs
        keys = {key_for(verb.action).lower(): verb.action for verb in verbs}
        return (_WORDS | keys | {word_for(verb): verb.action for verb in verbs}).get(word)

    def _select(self, number: int) -> None:
        picker, ids = self._picker, [item.id for item in self._picker.items]
        if not 1 <= number <= len(self._listed):
            raise RoostError(f"There is no number {number}.")
        if self._listed[number - 1].id not in ids:
            raise RoostError("That one has gone. `list` reads the list again.")
        picker.select(ids.index(self._listed[number - 1].id))

    async def _do(self, action: str, steps: int = 1) -> None:
        picker, was_warned, self._was_warned = self._picker, self._was_warned, False
        if verb := picker.verb(action):
            await self._run(verb)
        elif action == _ACCEPT and picker.item:
            picker.close("chosen")
        elif action == "select:cancel":
            picker.close()
        elif action == "select:abort" and (was_warned or not picker.holds_changes):
            picker.close("aborted")
        elif action == "select:abort":
            self._was_warned = True
            self._stage.tell(f"Press {key_for(action)} again to close and discard any marks.")
        elif action in _STEPS and picker.items:
            picker.select(picker.index + _STEPS[action])
            self._listed, self._has_moved = picker.items, True
            self._line.point_at(self._row(picker.index), self._row(picker.index, in_full=False))
        elif action == "show" and picker.item:
            self._stage.console.say(*await _preview(picker.item) or ["There is no more to it."])
        elif action in (*_TABS, *_PAGES, "list"):
            if action in _TABS:
                picker.show_tab(picker.tab_index + _TABS[action] * steps)
            picker.select(picker.index + _PAGES.get(action, 0) * _PAGE)
            await self._read_out()

    async def _run(self, verb: Verb) -> None:
        picker = self._picker
        if verb.takes_item and not picker.item:
            raise RoostError("There is nothing to do that to.")
        try:
            if inspect.isawaitable(work := verb.run(*([picker.item] if verb.takes_item else []))):
                await work
        finally:
            picker.refresh()
        if not picker.picked:
            await self._read_out(only_changes=True)

    async def _read_out(self, *, only_changes: bool = False) -> None:
        picker, tab = self._picker, self._picker.tab
        self._listed, self._has_moved = picker.items, False
        has_evidence = picker.previews_are_evidence and any(i.preview for i in picker.items)
        first = 0 if has_evidence else picker.index - picker.index % _PAGE
        page = range(len(picker.items))[first : None if has_evidence else first + _PAGE]
        blocks: list[Block] = [tuple(self._heading()), tuple(note_lines("info", tab.intro))]
        if has_evidence:
            for index in page:
                item = self._listed[index]
                details = body_lines(item.glimpse) if item.glimpse else await _preview(item)
                blocks.append((f"Details of {index + 1}:", *details))
        blocks += [(self._row(index),) for index in page]
        if not page:
            blocks.append((f"Nothing matches {picker.query}." if tab.items else tab.empty,))
        elif len(page) < len(self._listed):
            blocks.append((f"That is {first + 1} to {page.stop}. `more` and `back` turn pages.",))
        if picker.item and not has_evidence and (preview := await _preview(picker.item)):
            blocks.append((f"Details of {picker.index + 1}:", *preview))
        blocks += (tuple(note_lines("warning", tab.warning)), tuple(self._hints()))
        heard, self._heard = self._heard if only_changes else [], blocks
        self._stage.console.say(*(line for each in blocks if each not in heard for line in each))

    def _heading(self) -> Iterator[str]:
        picker = self._picker
        if others := ", ".join(tab.title for tab in picker.tabs if tab is not picker.tab):
            place = f"{picker.tab_index + 1} of {len(picker.tabs)}"
            yield worded(f"Tab {place}: {picker.tab.title}. Type a name for another: {others}.")

    def _row(self, index: int, *, in_full: bool = True) -> str:
        item = self._listed[index]
        label = exact(" ".join(item.label.split())).replace(" (current)", ", selected")
        return f"{index + 1}. {phrase(item.mark, item.term, label, item.detail if in_full else '')}"

    def _hints(self) -> Iterator[str]:
        picker = self._picker
        hints = [
            _hint_for(verb)
            for verb in picker.tab.verbs
            if verb.label and (not verb.takes_item or any(map(verb.suits, picker.items)))
        ]
        if any(item.preview for item in picker.items[1:]):
            hints.append("show N: its details.")
        if len(picker.tab.items) > _PAGE or picker.query:
            hints.append("/words: search.")
        if hints:
            yield from ("You can type:", *hints)


def _hint_for(verb: Verb) -> str:
    if verb.action == _ACCEPT:
        return f"N: {verb.label}."
    typed = f"{word_for(verb)} N" if verb.takes_item else word_for(verb)
    return f"{typed}: {ACTIONS[verb.action].description}."


async def _preview(item: Item) -> list[str]:
    try:
        return list(body_lines(await item.preview() if callable(item.preview) else item.preview))
    except (RoostError, OSError) as error:
        return note_lines("error", str(error))
