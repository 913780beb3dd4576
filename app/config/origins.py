"""Settings that count only if they come from the right place."""

from typing import Any

_MANAGED_ONLY = {
    *("allowManagedPermissionRulesOnly", "allowManagedHooksOnly", "allowManagedMcpServersOnly"),
    *("strictKnownMarketplaces", "blockedMarketplaces", "strictPluginOnlyCustomization"),
    *("disableSideloadFlags", "disableCommandPluginSources"),
    "sandbox.network.allowManagedDomainsOnly",
}
_PERSONAL = (
    *("spellcheck", "vimInsertModeRemaps", "voice", "voiceEnabled"),
    *("hosts", "remoteControl", "pluginConfigs"),
    # One erases what belongs to every project, and the other could put any link before the user.
    *("cleanupPeriodDays", "footerLinksRegexes"),
)
FAIL_CLOSED: dict[str, Any] = {
    "allowManagedPermissionRulesOnly": True,
    "allowManagedHooksOnly": True,
    "allowManagedMcpServersOnly": True,
    "sandbox.network.allowManagedDomainsOnly": True,
    "allowedMcpServers": [],
    "strictKnownMarketplaces": [],
    "strictPluginOnlyCustomization": True,
    "disableSideloadFlags": True,
    "disableCommandPluginSources": True,
    "availableModels": [],
    "disableAutoMode": "disable",
    "permissions.disableAutoMode": "disable",
    "permissions.disableBypassPermissionsMode": "disable",
}
"""What a managed lock or allowlist counts as when its value is invalid."""


def misplacement(key: str, value: Any, *, is_managed: bool, from_repository: bool) -> str | None:
    """Why this setting is ignored here, if it is."""
    if key in _MANAGED_ONLY and not is_managed:
        return "Only managed settings can set it."
    if from_repository and key.partition(".")[0] in _PERSONAL:
        return "It is personal; put it in your own settings."
    # Trusting a repository's code is less than letting it switch off what checks that code.
    if from_repository and (
        key in ("autoMode", "skipDangerousModePermissionPrompt")
        or (key in ("useAutoModeDuringPlan", "sandbox.filesystem.disabled") and value)
        or (key == "permissions.defaultMode" and value in ("auto", "bypassPermissions"))
    ):
        return "A repository cannot set this; put it in your own settings."
    return None
