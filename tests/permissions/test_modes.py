"""Choosing a mode, and the settings and flags that limit the choice."""

import json
import os

from roost.app.config import settings as settings_module
from roost.app.config.launch import Flags, Launch
from roost.app.config.modes import objection_to
from roost.app.config.schema import Values
from roost.app.config.settings import SettingsFiles
from tests.kit import call, say
from tests.kit.waiting import until


async def test_shift_tab_goes_round_the_modes_that_i_may_use(roost):
    async with roost.open("--permission-mode", "dontAsk") as me:
        await me.see("⏵⏵ don't ask on")
        for label in (
            "⏸ manual mode",
            "⏵⏵ accept edits",
            "⏸ plan mode",
            "⏵⏵ auto mode",
            "⏸ manual",
        ):
            await me.press("shift+tab")
            await me.see(label)


async def test_bypass_takes_my_consent_once_and_ends_with_the_sitting(roost, model, repo, home):
    model.will(call("Bash", command="touch ran"), say("Ran."))
    async with roost.open("go", "--dangerously-skip-permissions") as me:
        await me.answer("Allow bypass mode?", "2")
        await me.see("Ran.", "⏵⏵ bypass permissions on")
        await me.ask("/exit")
        await until(lambda: not roost.host.drivers)
    assert (repo / "ran").exists()
    assert json.loads(home.read(".roost/settings.json"))["skipDangerousModePermissionPrompt"]

    async with roost.open("-c", "--allow-dangerously-skip-permissions") as me:
        for label in ("manual mode on", "accept edits on", "plan mode on"):
            await me.see(label)
            await me.press("shift+tab")
        await me.see("bypass permissions on")


def test_bypass_refuses_root_outside_a_sandbox(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    launch = Launch.of(tmp_path, {}, Flags(allows_bypass=True), interactive=False)
    assert "IS_SANDBOX=1" in objection_to("bypassPermissions", launch, Values())


def test_a_repository_can_take_a_mode_away_but_cannot_choose_a_risky_one(roost, model, repo):
    permissions = {"defaultMode": "bypassPermissions", "disableBypassPermissionsMode": "disable"}
    repo.write(".roost/settings.json", {"permissions": permissions})
    model.will(call("Bash", command="touch ran"), say("Could not."))
    assert "ignored permissions.defaultMode" in roost.run("-p", "go").stderr
    refused = roost.run("-p", "go", "--dangerously-skip-permissions")
    assert refused.returncode == 1 and "disableBypassPermissionsMode" in refused.stderr
    assert not (repo / "ran").exists()


def test_restricted_keeps_to_the_named_folders_and_ignores_settings_files(roost, model, home):
    home.write(".roost/settings.json", {"permissions": {"deny": ["Read"]}})
    added, secret = home.write("added/a.txt", "A"), home.write("secret.txt", "S")
    inside, outside = roost.perform(
        *(call("Read", file_path=str(path)) for path in (added, secret)),
        flags=("--restricted", "--allowedTools", "Read", "--add-dir", str(added.parent)),
    )
    assert not inside.get("is_error") and "--restricted keeps to the project" in outside["content"]
    assert "Bash" not in model.last.tools


def test_managed_settings_alone_hold_locks_and_an_invalid_lock_is_shut(machine, home, monkeypatch):
    monkeypatch.setattr(settings_module, "MANAGED", home / "managed")
    launch = Launch.of(machine.directory, machine.env, Flags(), interactive=False)
    mine = {"allow": ["Bash"], "deny": ["WebFetch"]}
    home.write(".roost/settings.json", {"permissions": mine, "allowManagedHooksOnly": True})
    lock = {"allowManagedPermissionRulesOnly": "yes", "permissions": {"allow": ["Bash(make *)"]}}
    home.write("managed/managed-settings.d/10-rules.json", lock)
    settings = SettingsFiles(launch).current()
    assert [rule.text for rule in settings.rules] == ["WebFetch", "Bash(make *)"]
    assert not settings.values.allow_managed_hooks_only
    assert "Only managed settings can set it" in settings.warnings[0]
