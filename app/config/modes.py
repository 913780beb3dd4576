"""Which permission modes a launch may use."""

import os

from roost.app.config.files import read_object
from roost.app.config.launch import Launch, Mode
from roost.app.config.schema import Values

BYPASS_CONSENT = "skipDangerousModePermissionPrompt"
UNSUPERVISED: tuple[Mode, ...] = ("auto", "bypassPermissions")
NOT_FROM_A_BROWSER = "Auto and bypass modes can be chosen only in a terminal."
_GATES = (
    BYPASS_CONSENT,
    "disableAutoMode",
    "disableBypassPermissionsMode",
    "useAutoModeDuringPlan",
)
_CYCLE: tuple[Mode, ...] = ("default", "acceptEdits", "plan", "bypassPermissions", "auto")


def default_mode(values: Values) -> Mode:
    mode = values.permissions.default_mode
    return "default" if mode == "manual" else mode


def bears_on_unsupervised(setting: str, value: object) -> bool:
    """Whether it chooses auto or bypass mode, or decides if they may be used."""
    return setting in _GATES or (setting == "defaultMode" and value in UNSUPERVISED)


def next_mode(mode: Mode, launch: Launch, values: Values) -> Mode:
    later = _CYCLE[_CYCLE.index(mode) + 1 :] if mode in _CYCLE else ()
    return next((each for each in later if not objection_to(each, launch, values)), "default")


def objection_to(mode: Mode, launch: Launch, values: Values) -> str | None:
    if launch.in_browser and mode in UNSUPERVISED:
        return NOT_FROM_A_BROWSER
    if mode == "auto" and (values.disable_auto_mode or values.permissions.disable_auto_mode):
        return "Auto mode is turned off by the disableAutoMode setting."
    if mode != "bypassPermissions":
        return None
    if objection := _objection_to_bypass(launch, values):
        return objection
    if needs_bypass_consent(launch, values):
        return "Bypass mode needs your consent. Run `roost --dangerously-skip-permissions` once."
    return None


def needs_bypass_consent(launch: Launch, values: Values) -> bool:
    """A script gives its consent by passing the flag."""
    if launch.in_browser or not launch.interactive or _objection_to_bypass(launch, values):
        return False
    # Read from its file too, because --setting-sources may leave that out.
    return not (
        values.skip_dangerous_mode_permission_prompt
        or read_object(launch.paths.settings).get(BYPASS_CONSENT) is True
    )


def _objection_to_bypass(launch: Launch, values: Values) -> str | None:
    flags = launch.flags
    if values.permissions.disable_bypass_permissions_mode:
        return "Bypass mode is turned off by the disableBypassPermissionsMode setting."
    if flags.restricted:
        return "--restricted does not allow bypass mode."
    if not flags.allows_bypass and "bypassPermissions" not in (
        flags.permission_mode,
        default_mode(values),
    ):
        return "Bypass mode needs --allow-dangerously-skip-permissions at launch."
    if os.geteuid() == 0 and launch.env.get("IS_SANDBOX") != "1":
        return "Bypass mode refuses to run as root. In a container, declare it with IS_SANDBOX=1."
    return None
