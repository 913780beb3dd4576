"""The hooks that a program registers when it starts a session."""

from roost.app.config.errors import RoostError
from roost.app.engine.feature import Feature
from roost.app.engine.features.hooks.runner import Hooks
from roost.app.engine.session import Session
from roost.app.extensions.hooks.config import Hook, check_matcher
from roost.app.extensions.hooks.events import EVENTS
from roost.app.extensions.hooks.handlers.callback import Callback


class Callbacks(Feature):
    main_only = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        for event, groups in (session.launch.flags.hook_callbacks or {}).items():
            if event not in EVENTS:
                raise RoostError(f"There is no hook event {event!r}.")
            for group in groups:
                try:
                    check_matcher(matcher := group.matcher or "")
                except ValueError as error:
                    raise RoostError(f"A {event} callback cannot be used. {error}.") from None
                for name in group.hook_callback_ids:
                    handler = Callback(id=name, timeout=group.timeout, on_failure=group.on_failure)
                    # As if managed, so that a project's settings cannot turn a guard off.
                    hook = Hook(event, matcher, handler, "the host program", is_managed=True)
                    session.world.feature(Hooks).supplied.append(hook)
