"""Deciding whether a call runs, by asking the user when policy says to."""

from dataclasses import dataclass
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.permissions.effects import Runs
from roost.app.permissions.policy import Verdict
from roost.app.protocol.dialogs import Answer, Choice, Dialog
from roost.app.protocol.records import Grant, Granted
from roost.app.tools.base import Tool


@dataclass(frozen=True)
class Approval:
    refusal: str = ""
    """What the model is told if the call may not run."""
    summary: str = ""
    comment: str = ""
    ends_turn: bool = False


async def approve(session: Session, call: PendingCall, tool: Tool) -> Approval:
    world, chosen = session.world, session.launch.flags.tools
    if chosen is not None and call.tool not in chosen:
        return Approval(f"{call.tool} is not available in this session.", "left out by --tools")
    while True:
        world.reload_settings()
        effect = tool.effect(world)
        verdict = world.policy.decide(call.tool, effect)
        if verdict.behavior == "allow":
            return Approval()
        if verdict.behavior == "deny":
            return Approval(f"{verdict.reason} Do not try to do this another way.", verdict.reason)
        if not session.launch.interactive:
            refusal = (
                f"Not run: this needs approval, and nobody is here to give it. {verdict.reason}"
            )
            return Approval(refusal, f"needs approval. {verdict.reason}")
        title, body = await tool.preview(world)
        dialog = Dialog(
            title,
            body,
            _choices(session, verdict),
            "no",
            verdict.reason,
            explainable=isinstance(effect, Runs),
        )
        answer = await session.questions.ask(
            dialog,
            call.id,
            lambda: world.policy.decide(call.tool, tool.effect(world)).behavior != "ask",
        )
        if answer and answer.choice == "no":
            return _declined(answer)
        # While the question waited, a link may have been redirected or a deny rule added.
        world.reload_settings()
        if (
            answer
            and tool.effect(world) == effect
            and world.policy.decide(call.tool, effect).behavior != "deny"
        ):
            if answer.choice == "always":
                _remember(session, verdict)
            return Approval(comment=answer.comment.strip())


def _declined(answer: Answer) -> Approval:
    if comment := answer.comment.strip():
        return Approval("The user refused this call and says why below.", "declined", comment)
    return Approval(
        "The user refused this call. Wait for their next message.", "declined", ends_turn=True
    )


def _choices(session: Session, verdict: Verdict) -> tuple[Choice, ...]:
    yes = Choice("yes", "Yes", "confirm:yes", takes_comment=True)
    no = Choice("no", "No", "confirm:no", takes_comment=True)
    world = session.world
    match verdict.offer:
        case Grant(rules=rules) if rules:
            always = Choice(
                "always", f"Yes, and don't ask again in this project for {', '.join(rules)}"
            )
        case Grant(read_in=str(folder)):
            name = world.paths.shorten(Path(folder), world.root)
            always = Choice("always", f"Yes, and allow reading in {name} for this session")
        case Grant(edit_in=str(folder)):
            name = world.paths.shorten(Path(folder), world.root)
            always = Choice("always", f"Yes, and allow edits in {name} for this session")
        case "acceptEdits":
            always = Choice("always", "Yes, and accept edits for this session", "confirm:cycleMode")
        case _:
            return yes, no
    return yes, always, no


def _remember(session: Session, verdict: Verdict) -> None:
    if not isinstance(grant := verdict.offer, Grant):
        session.configure(mode=grant)
        return
    if grant.rules:
        world = session.world
        try:
            world.files.save_allow_rules(grant.rules)
        except (RoostError, OSError, AttributeError) as error:
            session.notice(
                "warning", f"The rule holds for this session only; it was not saved: {error}"
            )
        world.reload_settings()
        # A rule that took effect from its file must end when the user removes it from there.
        if {rule.text for rule in world.settings.rules if rule.behavior == "allow"}.issuperset(
            grant.rules
        ):
            return
    session.record(Granted(grant))
