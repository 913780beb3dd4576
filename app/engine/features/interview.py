"""The model's multiple-choice questions for the user."""

import asyncio
from typing import Annotated, Any, ClassVar

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from roost.app.engine.approving.consent import Approval, declined
from roost.app.engine.feature import Feature
from roost.app.engine.session import Session
from roost.app.engine.state import Fold, PendingCall
from roost.app.permissions.effects import Harmless, NeedsPerson
from roost.app.protocol import records as r
from roost.app.protocol.dialogs import Answer, Body, Choice, Code, Dialog, Field, Prose
from roost.app.protocol.topics.permissions import OptionsChosen
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace

_SECONDS = {"60s": 60, "5m": 300, "10m": 600}


class Option(Struct, frozen=True):
    label: Annotated[str, Meta(min_length=1)]
    description: str = ""
    preview: Annotated[str, Meta(description="Code or a sketch to compare")] = ""


class Question(Struct, frozen=True):
    question: Annotated[str, Meta(min_length=1)]
    header: Annotated[str, Meta(max_length=12)]
    options: Annotated[list[Option], Meta(min_length=2, max_length=4)]
    multi_select: bool = field(default=False, name="multiSelect")


class AskUserQuestion(Tool, frozen=True):
    """Ask the user up to four multiple-choice questions that only they can settle.

    They can always give an answer of their own, so offer no "other". Put the option that you
    recommend first.
    """

    is_rare: ClassVar[bool] = True
    read_only: ClassVar[bool] = True

    questions: Annotated[list[Question], Meta(min_length=1, max_length=4)]
    answers: dict[str, str] = field(default_factory=dict)
    """A hook may give them. The model may not."""

    @classmethod
    def definition(cls) -> dict[str, Any]:
        whole = super().definition()
        schema = whole["input_schema"]
        questions = {"questions": schema["properties"]["questions"]}
        return whole | {"input_schema": schema | {"properties": questions}}

    def subject(self, workspace: Workspace) -> str:
        return self.questions[0].question

    def effect(self, workspace: Workspace) -> Harmless | NeedsPerson:
        return Harmless() if self.answers else NeedsPerson()

    async def run(self, call: Invocation) -> Result:
        answers = self.answers or call.workspace.feature(Interview).answers.pop(call.id, {})
        lines = [
            f"{each.question}\n→ {answers.get(each.question, '(no answer)')}"
            for each in self.questions
        ]
        if len(answers) < len(self.questions):
            lines.append("The user seems to be away. Use your best judgement, and say so.")
        summary = " · ".join(answers.values()) or "no answer"
        return Result("\n\n".join(lines), summary, response={"answers": answers})

    async def rejoin(self, call: Invocation) -> None:
        """The answers went with the worker that had them."""


class Given(Fold):
    """This turn's answers by call and question, so that a new worker need not ask again."""

    def __init__(self) -> None:
        self.answers: dict[tuple[str | None, str], Answer] = {}
        self._open: tuple[str | None, str] = (None, "")

    def apply(self, record: r.Record) -> None:
        match record:
            case r.Asked():
                self._open = record.call, record.dialog.title
            case r.Answered():
                self.answers[self._open] = record.answer
            case r.TurnEnded():
                self.answers.clear()


class Interview(Feature):
    main_only = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.answers: dict[str, dict[str, str]] = {}
        """By call, until it has run."""

    def tools(self) -> tuple[type[Tool], ...]:
        return (AskUserQuestion,)

    async def before_approval(self, call: PendingCall, tool: Tool) -> Tool:
        if not isinstance(tool, AskUserQuestion):
            return tool
        if len({each.question for each in tool.questions}) < len(tool.questions):
            raise ToolError("Two of the questions have the same text.")
        call.input = {"questions": call.input["questions"]}
        return replace(tool, answers={})

    async def ask_user(self, call: PendingCall, tool: Tool) -> Approval | None:
        if not isinstance(tool, AskUserQuestion):
            return None
        session, answers = self.session, dict[str, str]()
        patience = _SECONDS.get(session.world.settings.values.ask_user_question_timeout)
        for number, question in enumerate(tool.questions, 1):
            dialog = _dialog(question, number, len(tool.questions))
            if earlier := session.history.fold(Given).answers.get((call.id, dialog.title)):
                answers[question.question] = _in_words(question, earlier)
            while not answers.get(question.question):
                try:
                    answer = await asyncio.wait_for(
                        session.questions.ask(dialog, call.id), patience
                    )
                except TimeoutError:
                    return self._keep(call, answers)
                if not answer or answer.choice == dialog.dismissal:
                    return declined(answer or Answer(""), "to answer")
                answers[question.question] = _in_words(question, answer)
                dialog = replace(dialog, problem="Choose something, or write your own answer.")
        return self._keep(call, answers)

    def _keep(self, call: PendingCall, answers: dict[str, str]) -> Approval:
        self.answers[call.id] = {question: text for question, text in answers.items() if text}
        self.session.record(OptionsChosen(self.answers[call.id]))
        return Approval()


def _dialog(question: Question, number: int, count: int) -> Dialog:
    body: list[Body] = []
    for option in question.options:
        body += (Prose(option.label), Code(option.preview)) if option.preview else ()
    choices = [
        Choice(
            str(index),
            option.label + (f" — {option.description}" if option.description else ""),
            ticked=False if question.multi_select else None,
        )
        for index, option in enumerate(question.options)
    ]
    choices.append(Choice("other", "Other", fields=(Field("text", "Your answer"),)))
    if question.multi_select:
        choices.append(Choice("done", "Done"))
    place = f"question {number} of {count}" if count > 1 else ""
    note = " · ".join(filter(None, (question.header, place)))
    return Dialog(question.question, tuple(body), tuple(choices), "cancel", note)


def _in_words(question: Question, answer: Answer) -> str:
    chosen = {answer.choice, *answer.ticked}
    labels = [option.label for n, option in enumerate(question.options) if str(n) in chosen]
    own = answer.values.get("text", "").strip() if answer.choice == "other" else ""
    return ", ".join(filter(None, (*labels, own)))
