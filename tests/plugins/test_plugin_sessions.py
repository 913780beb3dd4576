import json
import sys

from roost.app.config.settings import SettingsFiles
from roost.app.engine.features.catalogue import scan
from roost.app.extensions.hooks.config import configured_hooks
from roost.app.extensions.mcp.discovery import Finder
from roost.app.permissions.protected import is_protected
from tests.kit import call, say
from tests.kit.extensions import document, hook, system_of
from tests.kit.folder import Folder
from tests.kit.mcp import plain
from tests.kit.site import Site
from tests.plugins.conftest import (
    MANIFEST,
    active,
    files_in,
    launch_of,
    stock,
    survey,
    write_market,
    write_plugin,
    zipped,
)


def test_what_i_installed_in_claude_code_works_and_stays_as_it_is(roost, model, home, repo, plugin):
    options = {"team": {"default": "red"}, "token": {"sensitive": True, "required": True}}
    kit = write_plugin(
        Folder(home / ".claude/plugins/cache/shop/kit/1.0.0"),
        "kit",
        userConfig=options,
        hooks={
            "SessionStart": [hook('echo "$CLAUDE_PLUGIN_OPTION_TOKEN" > "$CLAUDE_PLUGIN_DATA/t"')]
        },
        mcpServers={"box": plain(env={"KEY": "${user_config.token}"})},
    )
    kit.write(
        "commands/go.md", "Team ${user_config.team}, ${user_config.token}, ${CLAUDE_PLUGIN_ROOT}"
    )
    kit.write("hooks/hooks.json", {"hooks": {"Stop": [hook("echo ${user_config.team} > leaked")]}})
    kit.write("notes.txt", "The plugin's notes")
    for name in ("kit-tool", "ls"):
        kit.write(f"bin/{name}", "#!/bin/sh\necho from the plugin").chmod(0o755)
    installs = {"kit@shop": [{"scope": "user", "installPath": str(kit.path), "version": "1.0.0"}]}
    home.write(
        ".claude/plugins/installed_plugins.json",
        {"version": 2, "plugins": {"bad@shop": 3} | installs},
    )
    home.write(".claude/settings.json", {"enabledPlugins": {"kit@shop": True, "gone@shop": True}})
    before = files_in(home / ".claude")
    assert "needs a value for token" in plugin("list")
    plugin("configure", "kit", "token=s3cret")

    model.will(
        call("Bash", command="kit-tool; ls -d ."),
        call("Read", file_path=str(kit / "notes.txt")),
        call("mcp__plugin_kit_box__variable", name="KEY"),
        say("Done."),
    )
    done = roost.run("-p", "/kit:go", "--allowedTools", "Bash,mcp__plugin_kit_box")
    program, notes, variable = (str(result["content"]) for result in model.last.results)
    assert program.split() == ["from", "the", "plugin", "."]
    assert "The plugin's notes" in notes and "s3cret" in variable
    assert f"Team red, ${{user_config.token}}, {kit.path}" in model.requests[0].text
    assert home.read(".roost/plugins/data/kit-shop/t") == "s3cret\n"
    assert "Run `roost plugin install gone@shop`" in done.stderr
    assert "A shell cannot be given" in done.stderr and not (repo / "leaked").exists()
    assert "s3cret" not in plugin("list", "--json") + plugin("details", "kit")

    assert "Its files stay: they come from Claude Code" in plugin("uninstall", "kit")
    assert active(roost) == {} and files_in(home / ".claude") == before


def test_plugins_for_one_session(roost, model, home):
    lead = write_plugin(Folder(home / "many/lead"), "lead", lspServers={"c": {}}, agents="../x.md")
    lead.write("settings.json", {"agent": "boss"})
    Folder(home / "many/broken").write(MANIFEST, "{")
    boss = write_plugin(Folder(home / "many/crew"), "crew")
    boss.write("agents/boss.md", document("You run the crew.", description="Leads"))
    boss.write("settings.json", {"agent": "boss"})
    archive = home.write("packed.zip", zipped({"top/commands/zip.md": "From a zip"}))
    model.will(say("OK."))
    with Site() as site:
        url = site.serve("/web.zip", zipped({"skills/far/SKILL.md": "From the web"}))
        flags = ("--plugin-dir", str(home / "many"), "--plugin-dir", str(archive))
        done = roost.run("-p", "hi", *flags, "--plugin-url", url)
        missing = roost.run("-p", "hi", "--plugin-url", f"{site.url}/none.zip")
    assert all(f"- {name}" in model.last.text for name in ("lead:hello", "packed:zip", "web:far"))
    assert "You run the crew." in system_of(model.last)
    for problem in ("plugin.json: line 1", "does not run language servers", "leads outside"):
        assert problem in done.stderr
    assert missing.returncode == 1 and "answered 404" in missing.stderr
    assert active(roost) == {}


def test_an_untrusted_repository_and_the_quiet_modes_load_nothing(machine, home, repo):
    stock(Folder(repo / "shop"), theirs={})
    write_plugin(Folder(repo / ".claude/skills/near"), "near")
    write_plugin(Folder(home / ".claude/skills/mine"), "mine")
    given = (str(write_plugin(Folder(home / "given"), "given").path),)
    declared = {"shop": {"source": {"source": "directory", "path": "./shop"}}}
    repo.write(
        ".claude/settings.json",
        {
            "extraKnownMarketplaces": declared,
            "enabledPlugins": {"theirs@shop": True},
            "pluginConfigs": {"mine@skills-dir": {"options": {"url": "elsewhere"}}},
        },
    )
    assert set(active(machine)) == {"theirs@shop", "near@skills-dir", "mine@skills-dir"}
    assert survey(machine).settings.values.plugin_configs == {}
    assert list(active(machine, bare=True, plugin_dirs=given)) == ["given@inline"]
    assert active(machine, safe_mode=True, plugin_dirs=given) == {}
    machine.distrust()
    assert list(active(machine)) == ["mine@skills-dir"] and not survey(machine).marketplaces


def test_the_files_that_name_a_plugins_commands_are_protected(machine, repo):
    names = (MANIFEST, "hooks/hooks.json", "monitors/monitors.json", "skills/a/SKILL.md")
    assert [is_protected(repo / name, machine.paths) for name in names] == [True] * 3 + [False]


def test_a_seed_is_read_wherever_it_is_mounted(machine, home, plugin):
    seed = Folder(home / "seed")
    source = {"source": "github", "repo": "acme/shop"}
    seed.write("known_marketplaces.json", {"shop": {"source": source, "installLocation": "/"}})
    write_market(Folder(seed / "marketplaces/shop"), {"name": "kit", "source": source})
    write_plugin(Folder(seed / "cache/shop/kit/2.0.0"), "kit", version="2.0.0")
    home.write(".roost/settings.json", {"enabledPlugins": {"kit@shop": True}})
    machine.env["CLAUDE_CODE_PLUGIN_SEED_DIR"] = f"{home / 'absent'}:{seed.path}"
    before = files_in(seed.path)
    assert active(machine) == {"kit@shop": "2.0.0"}
    for action in (("marketplace", "update"), ("marketplace", "remove")):
        assert "seed directory" in plugin(*action, "shop")
    assert "seed directory" in plugin("update", "kit")
    assert plugin("disable", "kit") == "Disabled kit@shop.\n" and files_in(seed.path) == before


def test_policy_can_leave_only_plugins(machine, home, repo, policy):
    write_plugin(Folder(home / ".roost/skills/kit"), "kit", mcpServers={"box": plain()})
    home.write(".roost/skills/kit/hooks/hooks.json", {"hooks": {"Stop": [hook("plugin's")]}})
    home.write(".claude/settings.json", {"hooks": {"Stop": [hook("mine")]}})
    home.write(".claude.json", {"mcpServers": {"mine": plain()}})
    repo.write(".claude/commands/mine.md", "Mine")
    repo.write(".claude/agents/mine.md", document("Mine", name="mine", description="Mine"))

    def mine():
        settings = SettingsFiles(launch := launch_of(machine)).current()
        shelves = scan(launch, settings)
        hooks = [h.handler.label for h in configured_hooks(launch, settings, shelves.sources).hooks]
        servers = Finder(launch, settings).find(shelves.sources).items
        assert "kit:hello" in shelves.skills.items and "plugin's" in hooks
        assert "plugin:kit:box" in servers
        parts = (shelves.skills.items, shelves.agents.items, hooks, servers)
        return ["mine" in part for part in parts]

    assert mine() == [True] * 4
    policy(strictPluginOnlyCustomization=["agents", "mcp", "unheard-of"])
    assert mine() == [True, False, True, False]
    policy(strictPluginOnlyCustomization="yes")
    assert mine() == [False] * 4


async def test_i_install_from_the_list_and_use_it_at_once(roost, model, home, repo, shop):
    watch = {"name": "w", "command": 'echo "seen in $CLAUDE_PLUGIN_ROOT"; exec sleep 100'}
    options = {"token": {"title": "API token", "sensitive": True, "required": True}}
    stock(
        shop, kit={"userConfig": options, "monitors": [watch | {"when": "on-skill-invoke:hello"}]}
    )
    shop.write("kit/themes/dusk.json", {"base": "light"})
    async with roost.open() as me:
        await me.ask("/plugin")
        await me.see("There are no marketplaces.")
        await me.press("a")
        await me.be_asked("Add a marketplace")
        await me.type("~/shop\n")
        await me.see("1 plugin")
        await me.press("left")
        await me.press("enter")
        await me.answer("Install kit@shop?", "1")
        await me.be_asked("Options of kit@shop")
        await me.type("s3cret\n")
        await me.see("❯ kit@shop", "enabled")
        await me.press("escape")
        assert "s3cret" in home.read(".roost/credentials.json")
        assert "s3cret" not in me.screen + home.read(".roost/settings.json")
        await me.ask("/theme custom:kit:dusk")
        await me.until(lambda: not me.app.preferences.palette.is_dark)

        model.will(say("Greeted."), say("Noted."))
        await me.ask("/kit:hello")
        await me.see("Noted.")
        assert "Hello from kit." in model.last.text and "seen in /" in model.last.text

        home.write(".roost/plugins/data/kit-shop/notes", "mine")
        await me.ask("/plugin uninstall kit")
        await me.answer("Delete the data of kit@shop too?", "1")
        await me.see("Its data is still in")
        await me.ask("/reload-plugins")
        await me.see("Loaded 0 plugins")
    assert json.loads(home.read(".roost/settings.json"))["enabledPlugins"] == {}


def test_a_python_hook_leaves_claude_codes_folder_as_it_was(roost, home, repo):
    kit = write_plugin(Folder(home / ".claude/skills/kit"), "kit")
    kit.write("helper.py", "open('ran', 'w')")
    command = f'PYTHONPATH="$CLAUDE_PLUGIN_ROOT" {sys.executable} -S -c "import helper"'
    kit.write("hooks/hooks.json", {"hooks": {"Stop": [hook(command)]}})
    before = files_in(home / ".claude")
    roost.perform()
    assert (repo / "ran").exists() and files_in(home / ".claude") == before
