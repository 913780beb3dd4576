"""The facts for a status line, under the names that scripts written for Claude Code expect."""

import re
import time
from contextlib import suppress
from typing import Any

import roost
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.hooks.runner import Hooks
from roost.app.engine.features.tally import Tally
from roost.app.engine.session import Session
from roost.app.fleet.pulls.forges import pull_of_branch
from roost.app.model.request import Prompt
from roost.app.protocol.topics.fleet import PullRequest
from roost.app.protocol.topics.footer import PullOfBranch, StatusFacts
from roost.app.protocol.usage import Usage
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError

_REMOTE = re.compile(
    r"(?:\w+://)?(?:[^/]*@)?(?P<host>[^/:]+)(?::\d+)?[:/](?P<owner>.+)/(?P<name>[^/]+?)(?:\.git)?/?"
)


@handles
async def pull_of_session(peer: Peer, request: PullOfBranch) -> PullRequest | None:
    world = peer.host.session(request.session).world
    if not await _origin(Checkout.around(world.root, world.launch)):
        return None
    pull = await pull_of_branch(None, str(world.root), world.env)
    return pull if pull and pull.is_open else None


@handles
async def status_facts(peer: Peer, request: StatusFacts) -> dict[str, Any]:
    session = peer.host.session(request.session)
    world, status, tally = session.world, session.status(), session.history.fold(Tally)
    values, latest = world.settings.values, tally.latest or Usage()
    tuned = session.tuned(Prompt((), ()))
    always = {
        "cwd": str(world.directory),
        "session_id": session.id,
        "transcript_path": session.log_path,
        "version": roost.__version__,
        "fast_mode": tuned.fast,
        "exceeds_200k_tokens": latest.sent + latest.output > 200_000,
        "model": {"id": status.model, "display_name": _display_name(status.model)},
        "workspace": await _workspace(session),
        "output_style": {"name": values.output_style or "default"},
        "thinking": {"enabled": tuned.thinking and world.model.thinking != "none"},
        "cost": {
            "total_cost_usd": status.cost or 0,
            "total_duration_ms": round((time.time() - tally.opened) * 1000),
            "total_api_duration_ms": round(tally.api_seconds * 1000),
            "total_lines_added": tally.lines_added,
            "total_lines_removed": tally.lines_removed,
        },
        "context_window": _context_window(tally.latest, status.context_window),
    }
    agent = session.launch.flags.agent or values.agent
    sometimes = {
        "session_name": tally.name or tally.generated_name,
        "prompt_id": world.feature(Hooks).prompt_id,
        "effort": status.effort and {"level": status.effort},
        "agent": agent and {"name": agent},
        "worktree": _worktree(tally),
    }
    return always | {key: value for key, value in sometimes.items() if value}


def _display_name(model: str) -> str:
    named = re.search(r"claude-([a-z]+)-(\d+)(?:-(\d\d?)\b)?", model)
    return f"{named[1].title()} {'.'.join(filter(None, named.groups()[1:]))}" if named else model


def _context_window(latest: Usage | None, size: int) -> dict[str, Any]:
    used = min(round(latest.sent / size * 100), 100) if latest else None
    return {
        "total_input_tokens": latest.sent if latest else 0,
        "total_output_tokens": latest.output if latest else 0,
        "context_window_size": size,
        "used_percentage": used,
        "remaining_percentage": None if used is None else 100 - used,
        "current_usage": latest
        and {
            "input_tokens": latest.input,
            "output_tokens": latest.output,
            "cache_creation_input_tokens": latest.cache_write,
            "cache_read_input_tokens": latest.cache_read,
        },
    }


async def _workspace(session: Session) -> dict[str, Any]:
    world = session.world
    workspace: dict[str, Any] = {
        "current_dir": str(world.directory),
        "project_dir": session.launch.directory,
        "added_dirs": [str(folder) for folder in world.policy.places.working[1:]],
    }
    checkout = Checkout.around(world.directory, world.launch)
    if remote := _REMOTE.fullmatch(await _origin(checkout)):
        workspace["repo"] = remote.groupdict()
    if checkout and (checkout.path / ".git").is_file():
        with suppress(GitError):
            if (folder := await checkout.git_folder()).parent.name == "worktrees":
                workspace["git_worktree"] = folder.name
    return workspace


def _worktree(tally: Tally) -> dict[str, str] | None:
    if not (entered := tally.binding.entered):
        return None
    tree = entered.worktree
    facts = {
        "name": tree.name,
        "path": tree.path,
        "branch": tree.branch,
        "original_cwd": entered.origin,
        "original_branch": tree.base_branch,
    }
    return {key: value for key, value in facts.items() if value}


async def _origin(checkout: Checkout | None) -> str:
    with suppress(GitError):
        return (checkout and await checkout.ask("config", "remote.origin.url")) or ""
    return ""
