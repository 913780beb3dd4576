from collections.abc import Mapping
from pathlib import Path

from roost.app.config.sandbox import Sandbox
from roost.app.permissions.sandbox.access import Access, Zones, access_to

_CACHES = {
    "npm_config_cache": ".npm",
    "PIP_CACHE_DIR": ".cache/pip",
    "UV_CACHE_DIR": ".cache/uv",
    "GOCACHE": ".cache/go-build",
}


def moved_caches(env: Mapping[str, str], zones: Zones, home: Path, to: Path) -> dict[str, str]:
    """These tools need a cache, and what is in the user's own is later run unconfined."""
    return {
        name: str(to / Path(usual).name)
        for name, usual in _CACHES.items()
        if access_to(home / env.get(name, usual), zones) is not Access.WRITE
    }


def confined_environment(
    env: Mapping[str, str], sandbox: Sandbox, port: int, scratch: Path
) -> dict[str, str]:
    """Without the secrets, and with the proxy and the one temporary folder that can be written."""
    hidden = {secret.name for secret in sandbox.credentials.env_vars}
    routes = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), f"http://127.0.0.1:{port}")
    routes["no_proxy"] = "localhost,127.0.0.1,::1"
    confined = {name: value for name, value in env.items() if name not in hidden}
    confined |= routes | {name.upper(): value for name, value in routes.items()}
    if not sandbox.filesystem.disabled:
        confined |= {"TMPDIR": str(scratch), "TMPPREFIX": str(scratch / "zsh")}
    return confined | {"NODE_USE_ENV_PROXY": "1"}
