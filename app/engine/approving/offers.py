"""The second choice in a permission question: yes, and stop asking."""

from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Mode
from roost.app.engine.approving.permission_updates import apply_update
from roost.app.engine.session import Session
from roost.app.protocol.dialogs import Choice
from roost.app.protocol.permission_update import PermissionUpdate, RuleValue
from roost.app.protocol.records import Grant, Granted
from roost.app.protocol.text import revealed

# A choice must show all that it grants, and a longer one would push the command off the screen.
_LONGEST_OFFER = 200


def choice_for(session: Session, offer: Grant | Mode | None) -> Choice | None:
    name = session.world.policy.places.name
    match offer:
        case "acceptEdits":
            return Choice("always", "Yes, and accept edits for this session", "confirm:cycleMode")
        case Grant(read_in=str(folder)):
            what = f"allow reading in {name(Path(folder))} for this session"
        case Grant(edit_in=str(folder)):
            what = f"allow edits in {name(Path(folder))} for this session"
        case Grant() if not session.world.settings.values.allow_managed_permission_rules_only:
            what = f"don't ask again in this project for {', '.join(offer.rules)}"
        case _:
            return None
    is_visible = len(what) <= _LONGEST_OFFER and revealed(what) == what
    return Choice("always", f"Yes, and {what}") if is_visible else None


async def take_up(session: Session, offer: Grant | Mode | None) -> None:
    main = session.main
    if not isinstance(offer, Grant):
        for each in dict.fromkeys((main, session)):
            if each.configured.mode == "default":
                each.configure(mode=offer)
    elif not (offer.rules and await _save(main, offer.rules)):
        main.record(Granted(offer))


async def _save(session: Session, rules: tuple[str, ...]) -> bool:
    """Whether they now come from their file, and so will end if the user removes them there."""
    values = tuple(map(RuleValue.of, rules))
    try:
        await apply_update(session, PermissionUpdate("addRules", "localSettings", values, "allow"))
    except (RoostError, OSError) as error:
        session.notice(
            "warning", f"The rule holds for this session only; it was not saved: {error}"
        )
    saved = {rule.text for rule in session.world.settings.rules if rule.behavior == "allow"}
    return saved.issuperset(rules)
