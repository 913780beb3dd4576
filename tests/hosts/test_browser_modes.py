import json

import pytest
from msgspec.structs import replace

from roost.app.client.saving import save_setting
from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags, Launch
from roost.app.config.modes import needs_bypass_consent
from roost.app.config.schema import Values
from roost.app.web.tab import BrowserDesktop
from tests.kit import say
from tests.kit.lister import Lister
from tests.kit.service import watching
from tests.kit.story import at


def in_browser(machine, **flags):
    launch = Launch.of(machine.directory, machine.env, Flags(**flags), interactive=True)
    return replace(launch, in_browser=True)


async def test_what_i_start_in_a_browser_asks_whatever_the_defaults_say(roost, model):
    roost.paths.settings.write_text(json.dumps({"permissions": {"defaultMode": "auto"}}))
    agent = "---\nname: bold\ndescription: Bold\npermissionMode: auto\n---\nBe bold."
    roost.home.write(".roost/agents/bold.md", agent)
    model.will(say("One."), say("Two."), say("Three."))
    with watching(roost) as service:
        service.sees(service.dispatch("from a terminal"), state="done", mode="auto")
    async with at(BrowserDesktop(in_browser(roost), ""), (96, 30), Lister) as me:
        await me.in_list()
        await me.ask("by default")
        await me.row_is("by default", state="done", mode="default")
        await me.ask("@bold by definition")
        await me.row_is("by definition", state="done", mode="default", agent="bold")
        await me.row_is("from a terminal", mode="auto")


def test_a_browser_cannot_open_the_way_for_later_sessions(roost):
    launch = in_browser(roost, allows_bypass=True)
    assert not needs_bypass_consent(launch, Values())
    for key, value in {
        "permissions.defaultMode": "auto",
        "skipDangerousModePermissionPrompt": True,
        "disableAutoMode": None,
        "permissions.disableBypassPermissionsMode": None,
    }.items():
        with pytest.raises(RoostError, match="only in a terminal"):
            save_setting(launch, key, value)
