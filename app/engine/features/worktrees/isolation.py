"""Keeping a session that has a worktree, or should have one, out of the main checkout."""

from collections.abc import Iterable

from roost.app.config.errors import RoostError
from roost.app.config.project import checkout_of
from roost.app.engine.feature import Feature
from roost.app.engine.features.worktrees import instructions
from roost.app.engine.features.worktrees.allowances import policy_in
from roost.app.engine.features.worktrees.fence import Fence, keep_inside
from roost.app.engine.features.worktrees.laziness import isolate, must_isolate
from roost.app.engine.features.worktrees.placement import Placement
from roost.app.engine.features.worktrees.tools import EnterWorktree, ExitWorktree
from roost.app.engine.features.worktrees.tracing import trace
from roost.app.engine.state import PendingCall
from roost.app.permissions.effects import Effect, Runs, Writes
from roost.app.permissions.policy import Policy
from roost.app.protocol.records import Queued
from roost.app.protocol.topics.worktrees import IsolationDeferred, WorktreeEntered
from roost.app.repo.checkout import Checkout
from roost.app.tools.base import Tool
from roost.app.tools.errors import ToolError


class Isolation(Feature):
    _shaped: tuple[Policy, WorktreeEntered, Policy] | None = None

    @property
    def _placement(self) -> Placement:
        return self.session.world.feature(Placement)

    def tools(self) -> Iterable[type[Tool]]:
        return () if self.session.parent else (EnterWorktree, ExitWorktree)

    def shape_policy(self, policy: Policy) -> Policy:
        if not (entered := self._placement.entered):
            return policy
        if not self._shaped or self._shaped[:2] != (policy, entered):
            is_managed = self.session.world.settings.values.allow_managed_permission_rules_only
            self._shaped = policy, entered, policy_in(entered, policy, may_add_rules=not is_managed)
        return self._shaped[2]

    async def preparing(self, *, by_user: bool) -> None:
        session = self.session
        if session.launch.flags.isolates_lazily and not (
            self._placement.binding.is_lazy or session.parent
        ):
            session.record(IsolationDeferred())
            # A fork has had its briefing already, as the session that it was copied from.
            if session.context.prefix:
                for text in await self.briefing():
                    session.record(Queued(text, "reminder"))

    async def briefing(self) -> Iterable[str]:
        if entered := self._placement.entered:
            return [instructions.inside(entered)]
        if self.session.parent or not self._placement.binding.is_lazy:
            return []
        if must_isolate(self.session):
            return [instructions.ISOLATE_FIRST] if self._can_ask_for_worktree else []
        return [instructions.ASK_BEFORE_COMMITTING] if checkout_of(self.session.world.root) else []

    async def before_approval(self, call: PendingCall, tool: Tool) -> Tool:
        await self._check(tool)
        return tool

    async def before_call(self, call: PendingCall, tool: Tool) -> None:
        # A hook may have changed the input, or a link been redirected while a question waited.
        await self._check(tool)

    @property
    def _can_ask_for_worktree(self) -> bool:
        return self.session.world.is_offered(EnterWorktree.__name__)

    async def _check(self, tool: Tool) -> None:
        session = self.session
        if entered := self._placement.entered:
            keep_inside(entered, tool.effect(session.world), session.world.paths)
        elif must_isolate(session) and await self._changes_checkout(tool.effect(session.world)):
            if self._can_ask_for_worktree:
                raise ToolError(f"Not run: others share this checkout. First {instructions.ENTER}.")
            try:
                entered = await isolate(session)
            except RoostError as error:
                raise ToolError(f"Not run. {error}") from None
            raise ToolError(f"Not run: you have been moved. {instructions.inside(entered)}")

    async def _changes_checkout(self, effect: Effect) -> bool:
        """Any edit counts. A command counts if it plainly rewrites or removes a tracked file."""
        origin, paths = self._placement.origin, self.session.world.paths
        fence = Fence.around(origin, paths)
        if isinstance(effect, Writes):
            return bool(fence.crossed_by(effect.target))
        reached = trace(effect, paths.home) if isinstance(effect, Runs) else ()
        files = [
            str(to) for act, to in reached if act == "write to" and to and fence.crossed_by(to)
        ]
        checkout = Checkout.around(origin, self.session.launch)
        return bool(files and checkout and await checkout.git("ls-files", "--", *files))
