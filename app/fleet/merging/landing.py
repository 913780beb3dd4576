"""Taking one session's work to its base branch."""

import asyncio
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.engine.commands import run_to_end
from roost.app.engine.feature import Feature
from roost.app.engine.session import Session
from roost.app.fleet.digest import Digest
from roost.app.fleet.merging.checking import keep_result, require_trusted_check
from roost.app.fleet.merging.radar import Radar
from roost.app.fleet.merging.workplaces import worktree_of
from roost.app.fleet.roster import Roster
from roost.app.protocol.records import Prompted, Record, TurnEnded
from roost.app.protocol.text import counted, excerpt
from roost.app.protocol.topics.landing import Landed
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo import bases, committing, landing, ownership
from roost.app.repo.checkout import Checkout
from roost.app.repo.committing import NeedsFixing
from roost.app.repo.landing import Landing
from roost.app.repo.repository import Repository

_MOST_TRIES = 3
_LONGEST_OUTPUT = 8000
_FIX_IT = (
    "The user tried to land your work on {branch}, and it was refused.\n\n{problem}\n\n"
    "Fix this in your worktree, rebasing on {branch} if need be, and commit. Do not merge it."
)


class Lander(Feature):
    def __init__(
        self, session: Session, roster: Roster, radar: Radar, queues: dict[Path, asyncio.Lock]
    ) -> None:
        super().__init__(session)
        self._roster = roster
        self._radar = radar
        self._queues = queues
        self._task: asyncio.Task[Landed] | None = None
        self._turn_ended = asyncio.Event()

    def recorded(self, record: Record) -> None:
        if isinstance(record, TurnEnded):
            self._turn_ended.set()
        if isinstance(record, (Prompted, TurnEnded)) and not self._task:
            self._roster.update(self.session.id, landing="")

    async def land(self) -> Landed:
        """It goes on if the client leaves, and ends if the session is stopped."""
        task = self._task = self._task or self.session.chores.start(self._see_through(), busy=True)
        await asyncio.wait([task])
        return Landed(False, "The session was stopped.") if task.cancelled() else task.result()

    async def _see_through(self) -> Landed:
        session, outcome = self.session, ""
        self._roster.update(session.id, landing="queued", not_deleted="")
        try:
            try:
                result = Landed(True, await self._land())
            except (RoostError, OSError) as error:
                result = Landed(False, excerpt(str(error), _LONGEST_OUTPUT))
            outcome = "landed" if result.has_succeeded else "refused"
            headline = result.message.partition("\n")[0]
            if result.has_succeeded:
                session.notice("info", headline)
            else:
                self._roster.update(session.id, not_landed=headline)
                session.notice("warning", f"Not landed. {headline}")
            return result
        finally:
            self._task = None
            self._roster.update(session.id, landing=outcome)

    async def _land(self) -> str:
        while True:
            await self._wait_for_turn()
            if not (worktree := await worktree_of(self.session)):
                raise RoostError("It has no git worktree of its own, so there is nothing to land.")
            repository = ownership.repository_of(worktree, self.session.launch)
            queue = self._queues.setdefault(repository.git_folder, asyncio.Lock())
            async with queue, landing.alone(repository):
                # It may have been given more to do while it stood in line.
                if not self.session.state.turn_began:
                    return await self._land_now(worktree, repository)

    async def _wait_for_turn(self) -> None:
        state, digest = self.session.state, self.session.history.fold(Digest)
        while state.turn_began or state.queued_prompts:
            self._turn_ended.clear()
            await self._turn_ended.wait()
            if digest.ending and digest.ending.outcome != "done":
                raise RoostError("Its turn was cut short, so its work may be unfinished.")

    async def _land_now(self, worktree: Worktree, repository: Repository) -> str:
        session = self.session
        checkout = Checkout.of(worktree, session.launch)
        branch = await bases.base_branch_of(worktree, repository)
        if not branch or branch == await checkout.branch():
            raise RoostError("It has no base branch to land on, other than the one that it is on.")
        require_trusted_check(session)
        try:
            tip = await committing.commit_everything(checkout, self._commit_message())
            done = await self._put_on(branch, tip, worktree, repository)
        except NeedsFixing as error:
            problem = excerpt(str(error), _LONGEST_OUTPUT)
            session.wake(_FIX_IT.format(branch=branch, problem=problem))
            raise RoostError(
                f"{problem.rstrip()}\nThe session has been asked to fix that."
            ) from None
        if not done:
            return f"Nothing to land: {branch} already has all its work."
        if not session.state.turn_began:
            await landing.replace_tip(checkout, tip, done.after)
        self._radar.scan(session.id, worktree, session.launch)
        count = int(await checkout.git("rev-list", "--count", f"{done.before}..{done.after}"))
        check = session.world.settings.values.land.check
        checked = f"`{check}` passed." if check else "Nothing was checked: land.check is not set."
        return f"Landed {counted(count, 'commit')} on {branch}, now {done.after[:8]}. {checked}"

    async def _put_on(
        self, branch: str, tip: str, worktree: Worktree, repository: Repository
    ) -> Landing | None:
        own = Checkout.of(worktree, self.session.launch)
        for _ in range(_MOST_TRIES):
            if not (base := await repository.main.commit_of(f"refs/heads/{branch}")):
                raise RoostError(f"There is no local branch {branch} to land on.")
            if await repository.main.is_ancestor(tip, of=base):
                return None
            await landing.refuse_undone_work(repository, self.session.id, base, tip)
            await committing.require_pushed_submodules(own, base, self.session.launch)
            if (result := await self._rebase_and_check(tip, base, branch, repository)) == base:
                return None
            done = Landing(self.session.id, branch, base, result, worktree, tip)
            if await landing.advance(repository, done, self.session.launch):
                return done
        raise RoostError(f"{branch} moved during each of {_MOST_TRIES} tries.")

    async def _rebase_and_check(
        self, tip: str, base: str, branch: str, repository: Repository
    ) -> str:
        launch, values = self.session.launch, self.session.world.settings.values
        if not values.land.check and await repository.main.is_ancestor(base, of=tip):
            return tip
        async with landing.scratch(
            repository, tip, launch, values.worktree, needs_files=bool(values.land.check)
        ) as scratch:
            result = await landing.rebase(scratch, base, branch)
            if values.land.check and result != base:
                await self._run("worktree.setup", values.worktree.setup, scratch.path)
                await self._check(values.land.check, tip, scratch)
        return result

    async def _check(self, command: str, tip: str, scratch: Checkout) -> None:
        tree = await scratch.git("rev-parse", f"{tip}^{{tree}}")
        failure = await run_to_end(self.session, "land.check", command, scratch.path)
        keep_result(self._roster, self.session.id, command, tree, failure)
        if failure:
            raise NeedsFixing(failure)

    async def _run(self, setting: str, command: str | None, directory: Path) -> None:
        if command and (failure := await run_to_end(self.session, setting, command, directory)):
            raise NeedsFixing(failure)

    def _commit_message(self) -> str:
        digest = self.session.history.fold(Digest)
        # An attempt's name is only a few words and its number.
        is_attempt = self._roster.require(self.session.id).contest
        text = digest.named.name if digest.named and not is_attempt else digest.first_prompt
        return text.strip().partition("\n")[0][:72] or "Land a session's work"
