"""`/loop`. It is a bundled skill, so that it can be typed wherever a prompt can."""

from roost.app.config.errors import RoostError
from roost.app.engine.feature import Feature
from roost.app.engine.features.schedules.keeping import Schedules
from roost.app.engine.features.schedules.prompts import instructions
from roost.app.engine.features.schedules.timing import split_interval
from roost.app.engine.features.skills.invoking import Skills
from roost.app.protocol.records import Reminded
from roost.app.protocol.topics.schedules import LOOP_COMMAND

_STOPPING = ("stop", "off", "cancel", "clear")


class Looping(Feature):
    main_only = True

    @property
    def _is_ours(self) -> bool:
        skill = self.session.world.feature(Skills).all.get("loop")
        return bool(skill and skill.source.kind == "bundled")

    async def before_expansion(self, text: str) -> None:
        if (command := LOOP_COMMAND.match(text)) and self._is_ours:
            self.session.world.feature(Schedules).require_room()
            if split_interval(text[command.end() :].strip())[1].lower() in _STOPPING:
                raise RoostError("To stop a loop, cancel it in /schedules.")

    async def before_request(self) -> None:
        session, schedules = self.session, self.session.world.feature(Schedules)
        while schedules.timetable.requested and self._is_ours:
            cadence, prompt = split_interval(schedules.timetable.requested[0])
            loop = schedules.add(prompt, cadence.cron if cadence else "", is_loop=True, runs=1)
            pace = f"every {cadence.words}" if cadence else "at times that the agent chooses"
            session.notice("info", f"Loop {loop.id} runs now, then {pace}, for up to seven days.")
            session.record(Reminded(await instructions(session, loop)))
