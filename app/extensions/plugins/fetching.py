"""Getting files from git, the web and npm, without running any of them."""

import asyncio
import hashlib
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from roost.app.config.errors import RoostError
from roost.app.config.plugins.manifest import read_cached
from roost.app.config.units import size_label
from roost.app.extensions.plugins.archives import LARGEST
from roost.app.model.route import client_options
from roost.app.repo import git as repository

Env = Mapping[str, str]
SHORTHAND = re.compile(r"\w[\w.-]*/[\w.-]+")
"""`owner/repository`, on GitHub."""
_SECONDS = 120
_MOST_REDIRECTS = 10
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_LOCK_FILES = ("npm-shrinkwrap.json", "package-lock.json")
_OTHER_LOCK_FILES = ("bun.lock", "bun.lockb")


def git(directory: Path, env: Env, *arguments: str) -> str:
    return asyncio.run(repository.git(directory, env, *arguments, timeout=_SECONDS))


def git_url(address: str) -> str:
    is_short = SHORTHAND.fullmatch(address)
    return f"https://github.com/{address.removesuffix('.git')}.git" if is_short else address


def clone(address: str, into: Path, env: Env, ref: str = "", sha: str = "") -> str:
    """Gives the commit. `sha` beats `ref`."""
    if sha and not re.fullmatch(r"[0-9a-fA-F]{40}", sha):
        raise RoostError(f"Its sha must be a whole commit id, not {sha!r}.")
    into.mkdir()
    git(into, env, "init", "--quiet")
    git(into, env, "remote", "add", "--", "origin", git_url(address))
    try:
        git(into, env, "fetch", "--quiet", "--depth=1", "--", "origin", sha or ref or "HEAD")
    except repository.GitError:
        if not sha:
            raise
        # Some servers give a commit only as part of a branch.
        git(into, env, "fetch", "--quiet", "--tags", "origin")
    git(into, env, "checkout", "--quiet", "--detach", sha or "FETCH_HEAD")
    if (into / ".gitmodules").exists():
        git(into, env, "submodule", "--quiet", "update", "--init", "--recursive", "--checkout")
    return git(into, env, "rev-parse", "HEAD")


def tags_of(address: str, env: Env) -> list[str]:
    listed = git(Path("/"), env, "ls-remote", "--tags", "--refs", "--", git_url(address))
    return [line.partition("refs/tags/")[2] for line in listed.splitlines()]


def download(url: str, into: Path, env: Env, headers: Env | None = None) -> str:
    """Gives the file's SHA-256. `headers` go only to the server that `url` names."""
    import httpx2

    first = url
    try:
        for _ in range(_MOST_REDIRECTS):
            parts = urlsplit(url)
            is_local = parts.scheme == "http" and parts.hostname in _THIS_MACHINE
            # A server elsewhere must not send Roost to this machine's own ports.
            if not (parts.scheme == "https" or (is_local and first.startswith("http:"))):
                raise RoostError(f"{url} is not an https:// address.")
            sent = headers if parts.netloc == urlsplit(first).netloc else None
            with (
                httpx2.Client(**client_options(url, env), timeout=30) as client,
                client.stream("GET", url, headers=sent) as response,
            ):
                if response.has_redirect_location:
                    url = urljoin(url, response.headers["location"])
                    continue
                if not response.is_success:
                    raise RoostError(f"{parts.netloc} answered {response.status_code}.")
                with into.open("w+b") as file:
                    for chunk in response.iter_bytes():
                        if file.tell() + len(chunk) > LARGEST:
                            raise RoostError(f"It is over the limit of {size_label(LARGEST)}.")
                        file.write(chunk)
                    file.seek(0)
                    return hashlib.file_digest(file, "sha256").hexdigest()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise RoostError(f"It cannot be fetched: {str(error) or 'timed out'}.") from None
    raise RoostError(f"It redirects more than {_MOST_REDIRECTS} times.")


def npm_pack(package: str, version: str, registry: str, into: Path, env: Env) -> Path:
    """The package's archive. Only a registry is asked, since npm builds what comes from git."""
    is_name = re.fullmatch(r"(@\w[\w.-]*/)?\w[\w.-]*", package) and not package.endswith(".tgz")
    if not (is_name and re.fullmatch(r"(?!\.)[\w.^~<>=*|+ -]*", version)):
        raise RoostError(f"{package}@{version} is not a package and a version in a registry.")
    into.mkdir()
    chosen = [f"--registry={registry}"] if registry else []
    _npm(into, env, "pack", *chosen, f"{package}@{version or 'latest'}")
    return next(into.glob("*.tgz"))


def install_packages(root: Path, env: Env, *, even_unlocked: bool) -> None:
    """The Node packages that its hooks and servers import."""
    is_locked = any((root / name).exists() for name in _LOCK_FILES)
    is_wanted = is_locked or even_unlocked or any((root / n).exists() for n in _OTHER_LOCK_FILES)
    if is_wanted and read_cached(root / "package.json").get("dependencies"):
        # It could name programs for npm to run.
        (root / ".npmrc").unlink(missing_ok=True)
        _npm(root, env, "ci" if is_locked else "install", "--omit=dev", "--no-audit", "--no-fund")


def _npm(directory: Path, env: Env, *arguments: str) -> None:
    if not (npm := shutil.which("npm", path=env.get("PATH"))):
        raise RoostError("npm is not on PATH.")
    # Despite --ignore-scripts, npm prepares linked folders and git checkouts.
    inert = ("--ignore-scripts", "--script-shell=true", "--git=false", "--no-update-notifier")
    run([npm, *arguments, *inert, f"--prefix={directory}"], directory, env, _SECONDS)


def run(command: list[str], directory: Path, env: Env, seconds: float) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=directory,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise RoostError(f"{Path(command[0]).name} took over {seconds:g} s.") from None
    if done.returncode:
        raise RoostError(f"{Path(command[0]).name} failed: {done.stderr.strip()[:600]}")
    return done.stdout
