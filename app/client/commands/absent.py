"""Why a command that people know from Claude Code is not here. None of these is in the menu."""

_ACCOUNT = "needs a claude.ai account, which only Anthropic's own apps can use"
_CLOUD = "runs on Anthropic's servers under a claude.ai account, which Roost cannot use"
REASONS = {
    _ACCOUNT: "artifacts design-login design-sync passes privacy-settings upgrade usage-credits",
    _CLOUD: "autofix-pr remote-env schedule routines teleport tp ultrareview web-setup",
    "pairs Claude Code with another of Anthropic's apps, which cannot pair with Roost": (
        "chrome desktop app mobile ios android"
    ),
    "installs an app of Anthropic's, which runs Claude Code rather than Roost": (
        "install-github-app install-slack-app"
    ),
    "sends a report to Anthropic, who do not make Roost": "bug share feedback",
    "is an extra of Claude Code's that has nothing to do with Roost": "radio stickers",
    "is a setting: choose editorMode in /config": "vim",
    "is not in this version of Roost": """
        advisor auto-mode-setup claude-api dataviz debug deep-research
        fewer-permission-prompts focus heapdump ide insights list-agents peers
        proactive powerup release-notes scroll-speed setup-bedrock
        setup-vertex simplify statusline team-onboarding workflows
    """,
}


def why_absent(name: str) -> str | None:
    """Ask only about a name that no command or skill has."""
    reasons = (reason for reason, names in REASONS.items() if name[1:] in names.split())
    return next((f"{name} {reason}." for reason in reasons), None)
