import hashlib
import io
import json
import os
import shutil
import stat
import tarfile
import zipfile

import pytest

from roost.app.config.errors import RoostError
from roost.app.config.plugins.locks import refusal_of, refuse_sideloading
from roost.app.config.schema import Values
from roost.app.extensions.plugins import archives
from tests.kit.folder import Folder
from tests.kit.site import Site
from tests.plugins.conftest import (
    MANIFEST,
    active,
    commit,
    launch_of,
    stock,
    survey,
    write_market,
    write_plugin,
    zipped,
)


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            (info := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(info, io.BytesIO(content.encode()))
    return data.getvalue()


def test_the_life_of_a_plugin_from_git(machine, home, repo, shop, plugin):
    stock(shop, kit={}).write("common/rules.md", "Shared")
    (shop / "kit/rules.md").symlink_to("../common/rules.md")
    (shop / "kit/key").symlink_to(home.write("private", "key"))
    (shop / "kit/loop").symlink_to("..")
    first = commit(shop)[:12]
    assert plugin("marketplace", "add", f"file://{shop.path}") == "Added shop, with 1 plugin.\n"
    assert "Did you mean kit?" in plugin("install", "kitt")
    assert "skipped key, which leads outside" in plugin("install", "kit", "-s", "project")
    cache = Folder(home / ".roost/plugins/cache/shop/kit")
    assert sorted(os.listdir(cache / first)) == [".claude-plugin", "rules.md", "skills"]
    assert cache.read(f"{first}/rules.md") == "Shared"
    assert json.loads(repo.read(".roost/settings.json")) == {"enabledPlugins": {"kit@shop": True}}
    assert "up to date" in plugin("update", "kit")

    home.write(".roost/plugins/data/kit-shop/notes", "mine")
    shop.write(f"kit/{MANIFEST}", {"name": "kit", "version": "../2"})
    commit(shop)
    plugin("update", "kit")
    assert active(machine) == {"kit@shop": "../2"}
    assert sorted(os.listdir(cache.path)) == sorted([first, "-.-2"])
    os.utime(cache / first / ".orphaned_at", (0, 0))
    plugin("disable", "kit")
    assert active(machine) == {} and os.listdir(cache.path) == ["-.-2"]
    plugin("enable", "kit")

    shutil.rmtree(shop.path)
    assert "error: shop: git fetch" in plugin("marketplace", "update")
    assert "1 plugin" in plugin("marketplace", "list") and active(machine)
    assert "Its data is still in" in plugin("uninstall", "kit", "--yes")
    assert home.read(".roost/plugins/data/kit-shop/notes") == "mine"
    plugin("install", "kit")
    plugin("uninstall", "kit", "--delete-data")
    assert not (home / ".roost/plugins/data/kit-shop").exists()
    plugin("install", "kit")
    assert plugin("marketplace", "remove", "shop") == "Removed shop.\nUninstalled kit@shop.\n"


def test_dependencies(machine, shop, plugin):
    commit(stock(shop, base={"version": "1.4.0"}))
    shop.git("config", "user.name", "Test")
    shop.git("config", "user.email", "test@example.invalid")
    assert "Tagged base--v1.4.0" in plugin("tag", shop / "base")
    stock(
        shop,
        base={"version": "2.0.0", "defaultEnabled": False},
        app={"version": "1.0.0", "dependencies": [{"name": "base", "version": "^1.2"}]},
        new={"dependencies": [{"name": "base", "version": ">=2"}]},
        far={"dependencies": ["other@elsewhere"]},
    )
    assert "not committed" in plugin("tag", shop / "base")
    plugin("marketplace", "add", shop.path)
    plugin("install", "app")
    both = {"app@shop": "1.0.0", "base@shop": "1.4.0"}
    assert active(machine) == both
    assert "need base ^1.2 and >=2" in plugin("install", "new")
    assert "from another marketplace" in plugin("install", "far")
    assert "is needed by app@shop" in plugin("disable", "base")
    assert "No dependency is left over" in plugin("prune", "--yes")
    assert active(machine) == both
    off = {"enabledPlugins": {"base@shop": False}}
    assert "It needs base@shop" in survey(machine, settings=off).problems[0]
    assert "Kept base@shop" in plugin("uninstall", "app", "--prune")
    assert plugin("prune", "--yes") == "Uninstalled base@shop.\n"
    assert "starts disabled" in plugin("install", "base") and active(machine) == {}


def test_each_kind_of_source(machine, home, shop, plugin):
    mono = Folder(home / "mono")
    write_plugin(Folder(mono / "tools/sub"), "sub", version="1.0.0")
    write_plugin(mono, "whole")
    pinned = commit(mono)
    write_plugin(Folder(mono / "tools/sub"), "sub", version="9.0.0")
    newest = commit(mono)
    home.write(".gitconfig", f'[url "{mono.path}"]\ninsteadOf = https://github.com/acme/mono.git')
    made, packed = write_plugin(Folder(home / "made"), "made"), zipped({"commands/a.md": "A"})
    with Site() as site:
        archive = {"source": "archive", "url": site.serve("/a.zip", packed)}
        sources = {
            "whole": {"source": "github", "repo": "acme/mono"},
            "sub": {"source": "git-subdir", "url": "acme/mono", "path": "tools/sub", "sha": pinned},
            "zip": archive | {"sha256": hashlib.sha256(packed).hexdigest()},
            "made": {"source": "command", "command": f"touch ran; echo {made.path}"},
            "forged": archive | {"sha256": "0" * 64},
            "out": {"source": "url", "url": str(mono.path), "path": "../made"},
            "plain": {"source": "archive", "url": "ftp://127.0.0.1/a.zip"},
            "odd": {"source": "pip"},
            "git": {"source": "npm", "package": "acme/mono"},
            "near": "./near",
        }
        write_market(shop, *({"name": k, "source": v} for k, v in sources.items()))
        listing = shop.read(".claude-plugin/marketplace.json").encode()
        plugin("marketplace", "add", site.serve("/marketplace.json", listing))
        said = {name: plugin("install", name) for name in sources}
    assert active(machine) == {
        "whole@shop": newest[:12],
        "sub@shop": "1.0.0",
        "zip@shop": sources["zip"]["sha256"][:12],
    }
    for name, cause in {
        "made": "was not run",
        "forged": "has the SHA-256",
        "out": "leads outside",
        "plain": "not an https:// address",
        "odd": "'pip'",
        "git": "not a package",
        "near": "only a list",
    }.items():
        assert said[name].startswith(f"error: {name}@shop: ") and cause in said[name]
    assert not (home / "ran").exists()
    assert "Installed made@shop" in plugin("install", "made", "--yes") and (home / "ran").exists()


def test_npm_runs_no_script(machine, home, shop, plugin):
    if not (shutil.which("npm") or os.environ.get("CI")):
        pytest.skip("npm is not installed")
    scripts = dict.fromkeys(("preinstall", "postinstall", "prepare"), f"touch {home / 'ran'}")
    linked = {"name": "linked", "version": "1.0.0", "scripts": scripts}
    package = linked | {"name": "kit", "dependencies": {"linked": "file:./linked"}}
    files = {
        "package/package.json": json.dumps(package),
        "package/linked/package.json": json.dumps(linked),
        "package/commands/a.md": "A",
    }
    with Site() as site:
        release = package | {"dist": {"tarball": site.serve("/kit.tgz", tarred(files))}}
        facts = {"name": "kit", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": release}}
        site.serve("/kit", json.dumps(facts).encode(), content_type="application/json")
        machine.env["npm_config_registry"] = site.url
        source = {"source": "npm", "package": "kit", "registry": site.url}
        plugin("marketplace", "add", write_market(shop, {"name": "kit", "source": source}).path)
        said = plugin("install", "kit")
    (installed,) = survey(machine).active
    assert (installed.root / "node_modules/linked/package.json").exists(), said
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"../escaped": "x"}), "leads outside"),
        (tarred({"a/../../escaped": "x"}), "leads outside"),
        (zipped({"large": "x" * 2000}), "over the limit"),
        (b"<html>", "not a zip or tar"),
    ],
    ids=["zip", "tar", "large", "page"],
)
def test_a_bad_archive_is_refused(home, monkeypatch, content, cause):
    monkeypatch.setattr(archives, "LARGEST", 1000)
    with pytest.raises(RoostError, match=cause):
        archives.unpack(home.write("archive", content), home / "into")
    assert not (home / "escaped").exists()


def test_a_link_in_an_archive_leads_nowhere(home):
    (link := zipfile.ZipInfo("way")).external_attr = (stat.S_IFLNK | 0o777) << 16
    archive = home.write("a.zip", zipped({link: str(home.path), "way/escaped": "x", "b": "x"}))
    root = archives.unpack(archive, home / "into")
    assert (root / "way/escaped").exists() and not (home / "escaped").exists()


def test_managed_locks(machine, home, shop, plugin, policy):
    plugin("marketplace", "add", stock(shop, kit={}, other={}).path)
    plugin("install", "kit")
    policy(enabledPlugins={"kit@shop": True, "other@shop": False})
    assert "keep kit@shop enabled" in plugin("uninstall", "kit")
    assert "keep other@shop disabled" in plugin("install", "other")
    policy(strictKnownMarketplaces=[], disableSideloadFlags=True)
    assert active(machine) == {}
    for action in (("install", "other"), ("init", "x"), ("marketplace", "add", shop.path)):
        assert "strictKnownMarketplaces" in plugin(*action)
    with pytest.raises(RoostError, match="forbid --plugin-dir"):
        flags = launch_of(machine, plugin_dirs=(str(shop.path),)).flags
        refuse_sideloading(flags, survey(machine).settings.values)
    policy(strictKnownMarketplaces=[{"source": "pathPattern", "pathPattern": "/shop$"}])
    assert list(active(machine)) == ["kit@shop"]


def test_how_sources_match_the_locks():
    def github(repo, **more):
        return {"source": "github", "repo": repo, **more}

    by_ssh = {"source": "git", "url": "git@GitHub.com:Acme/tools.git"}
    host = {"source": "hostPattern", "hostPattern": r"^github\.com$"}
    for rule, source, is_allowed, is_blocked in [
        (github("acme/tools"), github("acme/tools"), True, True),
        (github("acme/tools"), github("acme/tools", ref="dev"), False, True),
        (github("acme/tools"), by_ssh, False, True),
        (github("acme/*"), github("acme/any"), True, True),
        (github("acme/*"), github("acme-not/any"), False, False),
        (host, by_ssh, True, True),
        (host, {"source": "git", "url": "https://github.com@example.invalid/a"}, False, False),
    ]:
        assert (not refusal_of(source, Values(strict_known_marketplaces=[rule]))) == is_allowed
        assert bool(refusal_of(source, Values(blocked_marketplaces=[rule]))) == is_blocked


def test_writing_a_plugin(machine, home, shop, plugin):
    plugin("init", "mine", "--with", "agents", "hooks", "mcp", "output-style")
    assert active(machine) == {"mine@skills-dir": "0.1.0"}
    assert plugin("validate", home / ".roost/skills/mine", "--strict") == "It is valid.\n"
    assert "already a plugin" in plugin("init", "mine") and "error" in plugin("init", "../x")
    options = {"size": {"type": "number", "max": 9}}
    stock(shop, a={"versoin": "1", "commands": "./none"}, b={"dependencies": 3})
    report = plugin("validate", shop.path)
    assert all(text in report for text in ("mean version?", "no such file", "at dependencies"))
    plugin("marketplace", "add", stock(shop, a={"userConfig": options}).path)
    assert "size takes a number from" in plugin("install", "a", "--config", "size=10")
    assert "a@shop" not in plugin("list")
