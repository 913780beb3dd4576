import io
import zipfile

import pytest

from roost.app.cli import plugin as command
from roost.app.config import settings
from roost.app.config.launch import Flags, Launch
from roost.app.config.plugins.finding import Survey
from roost.app.config.settings import SettingsFiles
from tests.kit.extensions import document
from tests.kit.folder import Folder

MANIFEST = ".claude-plugin/plugin.json"


def write_plugin(folder, name, **manifest):
    folder.write(MANIFEST, {"name": name, **manifest})
    folder.write("skills/hello/SKILL.md", document(f"Hello from {name}.", description="Greet"))
    return folder


def write_market(folder, *entries, name="shop", **more):
    listing = {"name": name, "owner": {"name": "Test"}, "plugins": entries, **more}
    folder.write(".claude-plugin/marketplace.json", listing)
    return folder


def stock(folder, **plugins):
    """A marketplace that holds these plugins, each given by its manifest."""
    for name, manifest in plugins.items():
        write_plugin(Folder(folder / name), name, **manifest)
    return write_market(folder, *({"name": name, "source": f"./{name}"} for name in plugins))


def commit(folder):
    folder.git("init", "--quiet")
    return folder.commit("Change")


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def launch_of(machine, **flags):
    return Launch.of(machine.directory, machine.env, Flags(**flags), interactive=False)


def survey(machine, **flags):
    launch = launch_of(machine, **flags)
    return Survey(launch, SettingsFiles(launch).current())


def active(machine, **flags):
    return {plugin.id: plugin.version for plugin in survey(machine, **flags).active}


@pytest.fixture
def shell(machine):
    return machine.run_here


@pytest.fixture
def plugin(shell):
    return lambda *arguments: shell(command, *arguments)


@pytest.fixture
def shop(home):
    return Folder(home / "shop")


@pytest.fixture
def policy(home, monkeypatch):
    monkeypatch.setattr(settings, "MANAGED", home / "managed")
    return lambda **content: home.write("managed/managed-settings.json", content)
