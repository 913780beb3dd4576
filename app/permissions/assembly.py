"""Putting a session's policy together from its flags, its settings and what it was granted."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from roost.app.config.launch import Launch, Mode
from roost.app.config.modes import objection_to
from roost.app.config.schema import Behavior, Values
from roost.app.config.settings import RuleText, Settings
from roost.app.config.trust import Trust
from roost.app.permissions.command_rules import is_broad
from roost.app.permissions.ownership import was_started_by
from roost.app.permissions.places import Places
from roost.app.permissions.policy import Policy
from roost.app.permissions.rulebook import Rulebook
from roost.app.permissions.rules import Rule, doubts_about, parse_rules
from roost.app.protocol.records import Grant
from roost.app.protocol.text import counted

THIS_SESSION = "this session"
FOLDERS = "additionalDirectories"
_RUN_OR_FETCH = ("Bash", "Monitor", "PowerShell", "Workflow", "WebFetch")


def assemble(
    launch: Launch,
    settings: Settings,
    mode: Mode,
    root: Path,
    grants: Sequence[Grant] = (),
    folder: Path | None = None,
) -> Policy:
    """`folder` holds the session's own files, and is named for its id."""
    values, paths = settings.values, launch.paths
    mode = "default" if objection_to(mode, launch, values) else mode
    rules = parse_rules(rules_in_force(launch, settings, grants))[0]
    if mode == "auto":
        rules = [r for r in rules if not _is_suspended(r, values.auto_mode.classify_all_shell)]
    added = [*values.permissions.additional_directories, *granted(FOLDERS, launch, grants)]
    places = Places(
        paths,
        working=[*dict.fromkeys([root, *(paths.expand(name, root).resolve() for name in added)])],
        readable=[Path(grant.read_in) for grant in grants if grant.read_in]
        + ([folder] if folder else []),
        own=[Path(grant.edit_in) for grant in grants if grant.edit_in],
        plan_file=folder and folder / "plan.md",
        is_confined=launch.flags.restricted,
    )
    return Policy(
        mode,
        Rulebook(rules, root, paths.home),
        places,
        classifies_plans=values.use_auto_mode_during_plan
        and not objection_to("auto", launch, values),
        is_trusted=settings.trust > Trust.NONE,
        sandbox=values.sandbox,
        owns_process=partial(was_started_by, folder.name if folder else ""),
    )


def rules_in_force(launch: Launch, settings: Settings, grants: Sequence[Grant]) -> list[RuleText]:
    flags = launch.flags
    rules = [*settings.rules]
    for behavior in ("deny", "ask", "allow"):
        if behavior != "allow" or not settings.values.allow_managed_permission_rules_only:
            texts = granted(behavior, launch, grants)
            rules += (RuleText(behavior, text, THIS_SESSION) for text in texts)
    if flags.restricted:
        unnamed = (tool for tool in _RUN_OR_FETCH if tool not in (flags.tools or ()))
        rules += (RuleText("deny", tool, "--restricted") for tool in unnamed)
    return rules


def granted(key: str, launch: Launch, grants: Sequence[Grant]) -> list[str]:
    """One of the lists in `permissions`, as far as it lasts only for the session."""
    entries = [*launch.flags.add_dirs] if key == FOLDERS else []
    for grant in grants:
        if grant.update and grant.update.key == key:
            entries = grant.update.applied_to(entries)
        elif key == "allow":
            entries += grant.rules
    return entries


def warnings_about(settings: Settings, tools: Collection[str] | None = None) -> Iterator[str]:
    """All in the settings that will not do what its author meant."""
    rules, malformed = parse_rules(settings.rules)
    yield from (*settings.warnings, *malformed, *doubts_about(rules, tools))
    for source, key, value in settings.withheld:
        is_list = isinstance(value, list)
        what = counted(len(value), f"{key} entry", f"{key} entries") if is_list else key
        yield (
            f"Ignoring {what} from {source}: this workspace has not been trusted. "
            "To trust it, run `roost trust` there."
        )


def rules_of(behavior: Behavior, texts: Iterable[str], source: str) -> list[Rule]:
    return parse_rules(RuleText(behavior, text, source) for text in texts)[0]


def with_rules(policy: Policy, rules: Iterable[Rule], values: Values) -> Policy:
    """`policy` with a skill's or an agent's rules, as far as the mode and managed policy allow."""
    if values.allow_managed_permission_rules_only:
        rules = (rule for rule in rules if rule.behavior != "allow")
    if policy.mode == "auto":
        rules = (r for r in rules if not _is_suspended(r, values.auto_mode.classify_all_shell))
    if not (more := list(rules)):
        return policy
    return replace(policy, rules=policy.rules.plus(more))


def with_places(policy: Policy, readable: Iterable[Path], own: Iterable[Path] = ()) -> Policy:
    places, readable, own = policy.places, [*readable], [*own]
    if not (readable or own):
        return policy
    places = replace(places, readable=[*places.readable, *readable], own=[*places.own, *own])
    return replace(policy, places=places)


def _is_suspended(rule: Rule, classifies_all_shell: bool) -> bool:
    is_shell = classifies_all_shell and rule.tool == "Bash"
    return rule.behavior == "allow" and (is_shell or is_broad(rule))
