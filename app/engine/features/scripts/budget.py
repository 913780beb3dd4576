"""`--max-budget-usd`: a cap on what this run spends, with its subagents and side requests."""

from roost.app.config.errors import RoostError
from roost.app.engine.feature import Feature, StopTurn
from roost.app.engine.features.subagents.feature import Subagents
from roost.app.engine.state import PendingCall
from roost.app.permissions.effects import Delegates
from roost.app.protocol.records import Record, Replied, Spent, TurnEnded
from roost.app.tools.base import Tool
from roost.app.tools.errors import ToolError


class Budget(Feature):
    spent = 0.0

    @property
    def _excess(self) -> str:
        """Empty while there is money left."""
        most = self.session.launch.flags.max_budget_usd
        spent = self.session.main.world.feature(Budget).spent
        if most is None or spent < most:
            return ""
        return f"Budget limit reached: ${spent:.4f} spent, and --max-budget-usd is {most:g}."

    def recorded(self, record: Record) -> None:
        # What a subagent spends is logged by each session above it too.
        if isinstance(record, (Replied, Spent)) and not self.session.parent:
            self.spent += record.spend.cost or 0
            if self._excess:
                for subagent in self.session.world.feature(Subagents).everyone():
                    subagent.stop("parent")

    async def before_request(self) -> None:
        await self.before_stop()
        model = self.session.world.model
        if self.session.launch.flags.max_budget_usd is not None and not model.price:
            raise RoostError(
                f"--max-budget-usd cannot be kept, because the price of {model.id} is unknown. "
                "Give it in the `models` setting."
            )

    async def before_approval(self, call: PendingCall, tool: Tool) -> Tool:
        if self._excess and isinstance(tool.effect(self.session.world), Delegates):
            raise ToolError(self._excess)
        return tool

    async def before_stop(self) -> None:
        if self._excess:
            raise StopTurn(TurnEnded("max_budget", self._excess))
