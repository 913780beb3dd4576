"""What the model knows of skills before it uses one, and keeps of them after compaction."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from roost.app.config.files import BrokenFile, editing_object, read_object
from roost.app.config.paths import Paths
from roost.app.config.schema import Values
from roost.app.extensions.skills.discovery import Skill

_LONGEST_DESCRIPTION = 1_536
# At four characters a token: 5,000 tokens a skill, and 25,000 in all.
_KEPT_OF_EACH = 20_000
_KEPT_IN_ALL = 100_000


def listing(skills: Sequence[Skill], settings: Values, uses: Mapping[str, int], room: int) -> str:
    """Every name, and the descriptions of the most used for as long as there is room."""
    lines = {skill.name: f"- {skill.name}" for skill in skills}
    room -= sum(map(len, lines.values())) + len(lines)
    for skill in sorted(skills, key=lambda skill: -uses.get(skill.name, 0)):
        description = f": {skill.description[:_LONGEST_DESCRIPTION]}"
        if skill.visibility(settings) == "on" and len(description) <= room:
            lines[skill.name] += description
            room -= len(description)
    return "\n".join(lines.values())


def kept_after_compaction(invoked: Mapping[str, str]) -> dict[str, str]:
    """`invoked` is oldest first; the result is newest first."""
    kept, room = {}, _KEPT_IN_ALL
    for name, text in reversed(list(invoked.items())):
        if len(start := text[:_KEPT_OF_EACH]) > room:
            break
        kept[name] = start
        room -= len(start)
    return kept


def use_counts(paths: Paths) -> dict[str, int]:
    try:
        counts = read_object(_counts_file(paths))
    except BrokenFile:
        return {}
    return {name: count for name, count in counts.items() if isinstance(count, int)}


def count_use(paths: Paths, name: str) -> None:
    """The counts only order a list, so failing to save one is no reason to fail a skill."""
    with suppress(BrokenFile, OSError), editing_object(_counts_file(paths)) as counts:
        counts[name] = use_counts(paths).get(name, 0) + 1


def _counts_file(paths: Paths) -> Path:
    return paths.cache / "skill-uses.json"
