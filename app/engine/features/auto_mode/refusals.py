"""What the model, the user and the Recently blocked tab are told when a call does not pass."""

import msgspec

from roost.app.engine.approving.consent import Approval
from roost.app.engine.features.auto_mode.classifier import NoVerdict
from roost.app.engine.features.auto_mode.evidence import shortened
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.protocol.topics.permissions import CallBlocked
from roost.app.tools.base import Tool

# Nobody would read more than this in a list's preview before approving it.
_LONGEST_APPROVABLE = 10_000
_NO_ANSWER = "Not run · auto mode's check had no usable answer"
_UNEVALUATED = "Auto mode could not evaluate this action, so it was not run."


def block(session: Session, call: PendingCall, tool: Tool, reason: str) -> Approval:
    reason = " ".join(reason.split())[:500]
    encoded = msgspec.json.encode(call.input).decode()
    is_whole = len(encoded) <= _LONGEST_APPROVABLE and session.mask(encoded) == encoded
    shown = call.input if is_whole else {k: shortened(v) for k, v in call.input.items()}
    description = str(call.input.get("description") or tool.subject(session.world))[:300]
    main = session.main
    blocked = main.record(CallBlocked(call.id, call.tool, description, shown, reason, is_whole))
    main.notice(
        "warning", f"{call.tool.lower()} blocked by auto mode · /permissions · {blocked.why}"
    )
    return Approval(
        f"Blocked by auto mode. {reason or 'No reason provided.'}\n"
        "Do not try to reach the same end another way. Go on with whatever else you can do, and "
        "if this is needed, tell the user what it is for.",
        "Blocked by auto mode",
        block_reason=reason or "Blocked by classifier",
    )


def unjudged(failure: NoVerdict) -> Approval:
    if failure.cause == "unavailable":
        return Approval(
            f"Not run: auto mode's classifier is unavailable. {failure}\n"
            "This is no verdict on the action. Try it again shortly; reading needs no classifier.",
            f"Not run · auto mode's classifier is unavailable: {failure}",
            outcome="unjudged",
            block_reason="Classifier unavailable",
        )
    advice = (
        "A safety check refused to look at it, so trying again will not help. Move on."
        if failure.cause == "refused"
        else "This is no verdict on the action, and you may try it again."
    )
    return Approval(
        f"{_UNEVALUATED} {advice}", _NO_ANSWER, outcome="unjudged", block_reason=_UNEVALUATED
    )
