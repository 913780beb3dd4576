"""A `Dialog` as numbered lines, answered by typing."""

import re
from collections.abc import Callable, Iterator

from roost.app.client.front_end import FrontEnd
from roost.app.line.answer_line import AnswerLine, Pressed, selection_label
from roost.app.line.entries import note_lines
from roost.app.line.speech import body_lines, exact, worded
from roost.app.line.stage import Stage
from roost.app.protocol.dialogs import Answer, Choice, Dialog
from roost.keymaps.actions import key_for

# A comment needs its colon, or "1 more thing", meant for the prompt, would approve a call.
_ANSWER = re.compile(r"(\d{1,4}(?:[ ,]+\d{1,4})*|y|yes|n|no)\.? *(?::(.*))?", re.I | re.A)
_WORDS = {"y": "confirm:yes", "n": "confirm:no"}
_BOXES = {None: "", False: ", not ticked", True: ", ticked"}
_DISMISSALS = ("confirm:dismiss", "app:interrupt")


class Asking:
    def __init__(self, stage: Stage, front_end: FrontEnd, dialog: Dialog) -> None:
        self.line = AnswerLine(stage, front_end, "Confirmation", "Session")
        self.on_words: Callable[[str], None] = lambda text: None
        """Gets what was typed if it is no answer."""
        self._stage, self._dialog = stage, dialog
        self._boxes = [choice.id for choice in dialog.choices if choice.ticked is not None]
        self._ticked = [choice.id for choice in dialog.choices if choice.ticked]
        self._by_action = {choice.action: choice for choice in reversed(dialog.choices)}
        self.line.ends_on(*_DISMISSALS, *filter(None, self._by_action))

    async def answer(self, label: str = "") -> Answer:
        dialog, (first, *others) = self._dialog, self._dialog.choices
        title = (f"{label}: " if label else "") + exact(dialog.title)
        self._stage.console.say(title, *body_lines(dialog.body), *self._remarks())
        if not others and first.id == dialog.dismissal:
            return Answer(first.id)
        with self._stage.opened(self.line, title):
            if not others and first.fields:
                return await self._filled(first, "") or Answer(dialog.dismissal)
            # A body may hold a numbered list of its own, as a plan does.
            self._stage.console.say(*(["Choices:"] if dialog.body else []), *self._choices())
            while not (answer := await self._try()):
                pass
        return answer

    def _remarks(self) -> Iterator[str]:
        yield from worded(exact(self._dialog.reason)).splitlines()
        yield from note_lines("error", self._dialog.problem)

    def _choices(self) -> Iterator[str]:
        dialog = self._dialog
        for number, choice in enumerate(dialog.choices, 1):
            label = exact(choice.label).replace(" (current)", ", selected")
            yield f"{number}. {label}{_BOXES[choice.ticked]}"
        commented = [n for n, choice in enumerate(dialog.choices, 1) if choice.takes_comment]
        hints = (
            "Choose several with commas, as in 1,2." if self._boxes else "",
            f"Add a comment as in {commented[-1]}: your words." if commented else "",
            f"{key_for('confirm:toggleExplanation')} explains." if dialog.explainable else "",
            f"{key_for('confirm:editFile')} edits." if dialog.file else "",
            f"{key_for('confirm:copyLink')} copies the address." if dialog.link else "",
        )
        yield from filter(None, [" ".join(filter(None, hints))])

    async def _try(self) -> Answer | None:
        dialog = self._dialog
        words = ["y or n"] if all(action in self._by_action for action in _WORDS.values()) else []
        typed = await self.line.read(selection_label(len(dialog.choices), *words))
        is_key = isinstance(typed, Pressed)
        if typed in _DISMISSALS if is_key else typed.strip().lower() == "cancel":
            self._stage.tell("Cancelled.")
            return Answer(dialog.dismissal)
        if is_key:
            return await self._filled(self._by_action[typed], "")
        match = _ANSWER.fullmatch(typed.strip())
        if not match or not (chosen := self._named(match[1].lower())):
            self._stage.tell("That is not one of the choices.")
            self.on_words(typed)
            return None
        if (choice := self._settle(chosen)) and match[2] and not choice.takes_comment:
            self._stage.tell("That choice takes no comment.")
            return None
        return await self._filled(choice, (match[2] or "").strip()) if choice else None

    def _named(self, text: str) -> list[Choice]:
        """Empty unless it is one choice, or boxes with at most one."""
        choices = self._dialog.choices
        if text[0] in _WORDS:
            return list(filter(None, [self._by_action.get(_WORDS[text[0]])]))
        numbers = set(map(int, re.findall(r"\d+", text)))
        chosen = [choice for number, choice in enumerate(choices, 1) if number in numbers]
        is_valid = len(chosen) == len(numbers) and sum(c.ticked is None for c in chosen) < 2
        return chosen if is_valid else []

    def _settle(self, chosen: list[Choice]) -> Choice | None:
        """Tick the boxes among these, and give the choice that answers, if that is clear."""
        if boxes := [choice.id for choice in chosen if choice.id in self._boxes]:
            self._ticked = boxes
        plain = [choice for choice in chosen if choice.id not in self._boxes] or [
            choice
            for choice in self._dialog.choices
            if not (choice.fields or choice.id in (*self._boxes, self._dialog.dismissal))
        ]
        if len(plain) == 1:
            return plain[0]
        self._stage.tell("Ticked. Now choose what to do with them.")
        return None

    async def _filled(self, choice: Choice, comment: str) -> Answer | None:
        """None if the user left a field with Escape."""
        values = {}
        for field in choice.fields:
            typed = await self.line.read(field.label, field.value, is_secret=field.secret)
            if isinstance(typed, Pressed):
                self._stage.tell("Cancelled.")
                return None
            values[field.name] = typed
        return Answer(choice.id, comment, values, tuple(self._ticked))
