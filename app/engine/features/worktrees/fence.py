"""The line between a session's worktree and the checkout that it must leave alone."""

from dataclasses import dataclass
from pathlib import Path

from roost.app.config.paths import Paths
from roost.app.config.project import checkout_of
from roost.app.config.trust import trust_root
from roost.app.engine.features.worktrees.tracing import trace, uses_stash
from roost.app.permissions.effects import Effect, Runs, Writes
from roost.app.permissions.folding import spelling_of
from roost.app.protocol.topics.worktrees import WorktreeEntered
from roost.app.tools.errors import ToolError

_LINKED = "A link leads there, to a file that others share. Leave it as it is."
_PLAINER = "Use plain commands, with the program and its folder written out."
_STASH = (
    "all worktrees share one stash, so you could get another session's changes. Make a temporary "
    "commit, or use `git stash create` and later `git stash apply <commit>`."
)


@dataclass(frozen=True)
class Fence:
    shared: tuple[Path, ...]
    """The main checkout, and the one that the session came from if that is another."""
    own: tuple[Path, ...]

    @classmethod
    def around(cls, origin: Path, paths: Paths, *own: Path) -> "Fence":
        shared = (checkout_of(origin) or origin, trust_root(origin))
        # Plans and memory stay writable where the home folder is itself a repository.
        kept_by_roost = (f for f in (paths.projects, paths.claude) if not origin.is_relative_to(f))
        return cls(tuple(top.resolve() for top in shared), (*own, *kept_by_roost))

    def crossed_by(self, target: Path) -> Path | None:
        """The shared checkout that `target`, with its links resolved, is in."""
        if any(spelling_of(folder, target) for folder in self.own):
            return None
        return next(filter(None, (spelling_of(top, target) for top in self.shared)), None)


def keep_inside(entered: WorktreeEntered, effect: Effect, paths: Paths) -> None:
    """Refuse what would reach the main checkout, saying what to do instead."""
    worktree = Path(entered.worktree.path)
    own = map(Path, filter(None, (entered.worktree.path, entered.worktree.git_folder)))
    fence = Fence.around(Path(entered.origin), paths, *own)
    problem = None
    if isinstance(effect, Writes) and fence.crossed_by(effect.target):
        advice = (
            _LINKED
            if effect.path.is_relative_to(worktree)
            else _twin(effect.target, fence, worktree)
        )
        problem = f"{effect.target} is outside it. {advice}"
    elif isinstance(effect, Runs):
        problem = _problem_with(effect, fence, worktree, paths.home)
    if problem:
        raise ToolError(f"Not run. You work in the worktree {worktree}, and {problem}")


def _problem_with(effect: Runs, fence: Fence, worktree: Path, home: Path) -> str | None:
    # Loops write to computed names all the time, which is harmless if nothing points outside.
    text = effect.script.text.replace(str(worktree), "")
    points_outside = "../" in text or any(str(top) in text for top in fence.shared)
    for act, target in trace(effect, home):
        if target and fence.crossed_by(target):
            return f"this would {act} {target}. {_twin(target, fence, worktree)}"
        if not target and (act != "write to" or points_outside):
            return f"Roost cannot tell what this would {act}. {_PLAINER}"
    return _STASH if uses_stash(effect) else None


def _twin(target: Path, fence: Fence, worktree: Path) -> str:
    top = checkout_of(target) or fence.crossed_by(target)
    if not top or ".git" in target.relative_to(top).parts:
        return "Run git from the worktree instead."
    return f"Use {worktree / target.relative_to(top)} instead."
