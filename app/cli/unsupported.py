"""Claude Code's commands and flags that Roost refuses, each with the reason."""

_ACCOUNT = "it needs a claude.ai account, which only Anthropic's own apps can use"
_CLOUD = "it runs on Anthropic's servers"
_APP = "it pairs Claude Code with another of Anthropic's apps"
_ABSENT = "this version has no {}".format

COMMANDS = {
    "setup-token": _ACCOUNT,
    "ultrareview": _CLOUD,
    "gateway": "it is Anthropic's own gateway; point ANTHROPIC_BASE_URL at one instead",
    "self-hosted-runner": "it hosts Anthropic's cloud sessions",
}
FLAGS = {
    **dict.fromkeys(("--cloud", "--remote", "--environment", "--ref", "--teleport"), _CLOUD),
    **dict.fromkeys(("--desktop", "--ide", "--chrome", "--no-chrome"), _APP),
    "--advisor": _ABSENT("advisor"),
    "--channels": _ABSENT("channels"),
    "--dangerously-load-development-channels": _ABSENT("channels"),
    "--enable-lsp-logging": _ABSENT("language servers"),
    "--teammate-mode": _ABSENT("agent teams"),
    "--effort ultracode": _ABSENT("workflows; xhigh is the same effort"),
    "--enable-auto-mode": "use --permission-mode auto",
}
SIGN_IN = _ACCOUNT


def refusal(name: str, reason: str) -> str:
    return f"{name} is not supported: {reason}."
