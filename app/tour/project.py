"""The small shop that the tour's sessions work on."""

from collections.abc import Mapping
from pathlib import Path

from roost.app.repo.git import git

_FILES = {
    "README.md": "# Shop\n\nA tiny shop. Custmers sign in and place orders.\n",
    ".gitignore": "__pycache__/\n",
    "requirements.txt": "httpx==0.27.0\n",
    "auth.py": '''from dataclasses import dataclass


@dataclass
class Session:
    """A signed-in customer."""

    user: str
    expiry: int

    def is_valid(self, now: int) -> bool:
        return now <= self.expiry
''',
    "orders.py": """ORDERS = [
    {"id": 1, "customer": "a@example.com", "cents": 1250},
    {"id": 2, "customer": "b@example.com", "cents": 400},
]
""",
    "check.sh": """if grep -q 'now < self.expiry' auth.py; then
    echo 'ok: a session is dead at its expiry second'
else
    echo 'FAILED: a session is still valid at its expiry second'
    exit 1
fi
""",
}


async def make_project(folder: Path, env: Mapping[str, str]) -> None:
    folder.mkdir()
    for name, text in _FILES.items():
        (folder / name).write_text(text)
    await git(folder, env, "init", "--quiet", "--initial-branch=main")
    await git(folder, env, "config", "user.name", "Roost tour")
    await git(folder, env, "config", "user.email", "tour@example.com")
    await git(folder, env, "add", ".")
    await git(folder, env, "commit", "--quiet", "--message", "Open the shop")
