"""Acting on a hook's or a program's answer to a permission question."""

import msgspec

from roost.app.config.errors import RoostError
from roost.app.engine.approving.consent import Approval
from roost.app.engine.approving.permission_updates import apply_update
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.extensions.hooks.outcome import PermissionAnswer
from roost.app.permissions.policy import Ruling
from roost.app.protocol.permission_update import PermissionUpdate
from roost.app.protocol.topics.extensions import CallRewritten


async def take_answer(
    session: Session, call: PendingCall, answer: PermissionAnswer, who: str
) -> Approval:
    if answer.behavior == "deny":
        reason = f"{who.capitalize()} denied this call. {answer.message}".strip()
        return Approval(reason, reason, ends_turn=answer.interrupt)
    for update in answer.updated_permissions:
        try:
            await apply_update(session, msgspec.convert(update, PermissionUpdate))
        except (msgspec.ValidationError, RoostError, OSError) as error:
            session.main.notice("warning", f"Ignored {who}'s updatedPermissions: {error}")
    if answer.updated_input not in (None, call.input):
        call.ruling = Ruling("allow", f"Allowed by {who}.")
        session.record(CallRewritten(call.id, answer.updated_input or {}))
    return Approval()
