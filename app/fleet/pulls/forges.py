"""Asking `gh` and `glab` about pull requests."""

import re
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct

from roost.app.config.child import run_child
from roost.app.protocol.topics.fleet import PullRequest, PullState, Review

PULL_URL = re.compile(r"(https?://[\w.:-]+/[\w./-]+?)/(pull|-/merge_requests)/(\d+)")
_SECONDS = 20
_UNATTENDED = {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0"}
_FAILURES = {"FAILURE", "ERROR", "TIMED_OUT", "CANCELLED", "ACTION_REQUIRED", "STARTUP_FAILURE"}
_PASSES = {"SUCCESS", "NEUTRAL", "SKIPPED"}
_REVIEWS: dict[str, Review] = {
    "APPROVED": "approved",
    "CHANGES_REQUESTED": "changes_requested",
    "mergeable": "approved",
    "requested_changes": "changes_requested",
}


class _Check(Struct):
    conclusion: str | None = None
    state: str | None = None


class _GitHub(Struct, rename="camel"):
    url: str
    state: str
    is_draft: bool = False
    review_decision: str | None = None
    mergeable: str | None = None
    status_check_rollup: list[_Check] | None = None

    def pull(self) -> PullRequest:
        results = {check.conclusion or check.state for check in self.status_check_rollup or ()}
        is_held = self.review_decision in ("REVIEW_REQUIRED", "CHANGES_REQUESTED")
        is_held |= self.mergeable == "CONFLICTING" or not results <= _PASSES
        state = _state(self.state.lower(), self.is_draft, bool(results & _FAILURES), is_held)
        return pull_at(self.url, state, self.review_decision)


class _Pipeline(Struct):
    status: str


class _GitLab(Struct):
    web_url: str
    state: str
    draft: bool = False
    head_pipeline: _Pipeline | None = None
    detailed_merge_status: str = "mergeable"

    def pull(self) -> PullRequest:
        result = self.head_pipeline.status if self.head_pipeline else "success"
        is_held = result not in ("success", "skipped") or self.detailed_merge_status != "mergeable"
        state = _state(self.state, self.draft, result == "failed", is_held)
        return pull_at(self.web_url, state, self.detailed_merge_status)


def _state(state: str, is_draft: bool, has_failed: bool, is_held: bool) -> PullState:
    if state in ("merged", "closed"):
        return "merged" if state == "merged" else "closed"
    return "draft" if is_draft else "failing" if has_failed else "pending" if is_held else "ready"


def pull_at(url: str, state: PullState = "pending", decision: str | None = None) -> PullRequest:
    *_, kind, number = url.split("/")
    review: Review = "draft" if state == "draft" else _REVIEWS.get(decision or "", "pending")
    return PullRequest(url, ("#" if kind == "pull" else "!") + number, state, review)


async def look_up(url: str, env: Mapping[str, str]) -> PullRequest | None:
    if not (match := PULL_URL.fullmatch(url)):
        return None
    project, kind, number = match.groups()
    if kind == "pull":
        return await _ask_github([url], "/", env)
    return await _ask_gitlab([number, "--repo", project], "/", env)


async def pull_of_branch(
    branch: str | None, directory: str, env: Mapping[str, str]
) -> PullRequest | None:
    """By default, of the branch that is checked out."""
    if branch and branch.startswith("-"):
        return None  # It would be read as an option.
    which = [branch] if branch else []
    return await _ask_github(which, directory, env) or await _ask_gitlab(which, directory, env)


async def _ask_github(which: list[str], where: str, env: Mapping[str, str]) -> PullRequest | None:
    fields = ",".join(_GitHub.__struct_encode_fields__)
    return await _ask(["gh", "pr", "view", *which, "--json", fields], _GitHub, where, env)


async def _ask_gitlab(which: list[str], where: str, env: Mapping[str, str]) -> PullRequest | None:
    return await _ask(["glab", "mr", "view", *which, "--output", "json"], _GitLab, where, env)


async def _ask(
    command: list[str], shape: type[_GitHub | _GitLab], where: str, env: Mapping[str, str]
) -> PullRequest | None:
    """None if the program is missing, signed out or offline, or knows of no such request."""
    with suppress(OSError, ValueError, TimeoutError):
        asked = await run_child(command, where, {**env, **_UNATTENDED}, seconds=_SECONDS)
        pull = msgspec.json.decode(asked.stdout, type=shape).pull()
        return pull if PULL_URL.fullmatch(pull.url) else None
    return None
