"""A session pane's keys for work that goes on beside the turn."""

import time

from textual.actions import SkipAction

from roost.app.client.agents.presses import SecondPress
from roost.app.client.session import SessionClient
from roost.app.protocol.text import counted
from roost.app.protocol.topics.extensions import StopAgents
from roost.app.protocol.topics.tasks import MoveToBackground
from roost.keymaps.actions import key_for
from roost.widgets.checklist import ChecklistView
from roost.widgets.pane import Pane

_SECOND_PRESS_SECONDS = 3


class TaskKeys(Pane):
    session: SessionClient
    checklist: ChecklistView

    def __init__(self) -> None:
        super().__init__()
        self._kill_press = SecondPress(_SECOND_PRESS_SECONDS)

    def action_task_background(self) -> None:
        if not self.session.status.can_background:
            raise SkipAction
        self.act(self.session.request(MoveToBackground(self.session.id)))

    def action_chat_kill_agents(self) -> None:
        async def stop() -> None:
            count = await self.session.request(StopAgents(self.session.id))
            self.flash(f"Stopped {counted(count, 'subagent')}.")

        if self._kill_press.confirms("subagents", time.monotonic()):
            self.act(stop())
        else:
            self.flash(
                f"Press {key_for('chat:killAgents')} again to stop all background subagents."
            )

    def action_app_toggle_todos(self) -> None:
        if self.session.status.checklist:
            self.checklist.is_wanted = not self.checklist.display
            self.checklist.sync(self.session.status)
        else:
            self.flash("The model has made no checklist.")
