"""`--json-schema`: keep the turn going until its answer fits.

The answer is text rather than a tool call, because a resumed conversation can gain no tools. Print
mode validates it, because a schema's patterns can take any time.
"""

from roost.app.config.env import number
from roost.app.engine.feature import Feature
from roost.app.engine.features.subagents.ledger import LastTurn
from roost.app.protocol.records import Compacted, Record, Reminded, TurnEnded
from roost.app.protocol.topics.scripts import CHECK_OUTPUT

_EXPLANATION = (
    "In this turn a program reads your last message. When the work is done, reply with nothing but "
    "one JSON value that fits this JSON Schema:\n{}"
)
_CORRECTION = "Your last message does not fit the schema:\n{}\nReply again, with only the JSON."


class StructuredOutput(Feature):
    main_only = True
    _is_explained = False
    _tries = 0

    def recorded(self, record: Record) -> None:
        if isinstance(record, (TurnEnded, Compacted)):
            self._is_explained = False
        if isinstance(record, TurnEnded):
            self._tries = 0

    async def before_request(self) -> None:
        if (schema := self.session.launch.flags.json_schema) and not self._is_explained:
            self._is_explained = True
            self.session.record(Reminded(_EXPLANATION.format(schema)))

    async def before_stop(self) -> None:
        session = self.session
        if not session.launch.flags.json_schema or session.context.awaits_reply:
            return
        self._tries += 1
        if self._tries >= number(session.world.settings.env, "MAX_STRUCTURED_OUTPUT_RETRIES", 5):
            return
        question = {"subtype": CHECK_OUTPUT, "text": session.history.fold(LastTurn).answer}
        if problem := (await session.caller.ask(question))["problem"]:
            session.record(Reminded(_CORRECTION.format(problem)))
