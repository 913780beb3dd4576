"""What the worker does about a worktree when its user quits."""

from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.worktrees.giving_up import parting_from
from roost.app.protocol.topics.worktrees import Parting, RemoveWorktree, WeighWorktree
from roost.app.repo.deletion import remove_unused


@handles
async def weigh_worktree(peer: Peer, request: WeighWorktree) -> Parting | None:
    return await parting_from(peer.host.driver(request.session).session)


@handles
async def remove_worktree(peer: Peer, request: RemoveWorktree) -> str:
    return await remove_unused(request.worktree, request.session, request.launch)
