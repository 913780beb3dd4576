import msgspec
import pytest
from msgspec.structs import replace

from roost.app.client.browser_guard import BrowserGuard
from roost.app.config.errors import RoostError
from roost.app.config.hosts import HostEntry
from roost.app.config.launch import Flags, Launch
from roost.app.protocol.dialogs import Answer, Choice, Dialog
from roost.app.protocol.events import Question
from roost.app.protocol.hosts.border import Border
from roost.app.protocol.hosts.routing import Owners
from roost.app.protocol.nested import each
from roost.app.protocol.requests import Configure, Respond, Submit, Supervise
from roost.app.protocol.topics.extensions import SequenceSent
from roost.app.protocol.topics.fleet import Dispatch, Reply, RosterChanged, Row, SwapRows
from roost.widgets.render.rows import style

border = Border("devbox", HostEntry("devbox"))
launch = Launch(
    "/shop", b"KEY=secret", 0o22, Flags(model="opus", settings={"env": {"A": "secret"}})
)
row = Row("1234abcd", "1234abcd-0", "/srv", 0, client_pid=1)


def test_no_launch_takes_a_secret_along_however_deep_it_lies():
    for request in (Reply("a", "hello", launch), Supervise(1, {"log": launch})):
        assert each(Launch, border.outgoing(request)) == [Launch("/shop", b"", 0)]
        assert b"secret" not in msgspec.json.encode(border.outgoing(request))


def test_what_cannot_go_is_refused_rather_than_left_out():
    with pytest.raises(RoostError, match="--settings stays on this machine"):
        border.outgoing(Dispatch(replace(launch, host="devbox"), "a task"))
    agents = {"a": {"mcpServers": [{"tracker": {"env": {"TOKEN": "secret"}}}]}}
    with pytest.raises(RoostError, match="mcpServers in --agents stays on this machine"):
        border.outgoing(Dispatch(replace(launch, host="devbox", flags=Flags(agents=agents)), ""))
    with pytest.raises(RoostError, match="An image cannot be sent"):
        border.outgoing(Submit("a", "see [Image #1: /cache/0123456789abcdef.png]"))


def test_a_host_names_no_local_file_process_or_terminal_sequence():
    asking = replace(
        row, host="other", question=Question(1, Dialog("?", (), (), "", file="/x"), None)
    )
    (seen,) = border.incoming(RosterChanged((asking,))).rows
    assert (seen.host, seen.client_pid, seen.question.dialog.file) == ("devbox", None, "")
    assert border.incoming(SequenceSent("\x1b]52;c;eA==\a")).sequence == "\a"
    assert not style(attributes="underline link https://pull/\x1b\\\x1b]52;c;eA==\a").link
    with pytest.raises(RoostError, match="would never make"):
        border.incoming(replace(row, session="../../x"))


def test_a_host_cannot_take_another_machines_session():
    owners = Owners()
    assert owners.claim("", "mine") and owners.claim("devbox", "theirs")
    assert not owners.claim("devbox", "mine") and not owners.claim("other", "theirs")
    assert owners.host_for(Reply("mine", "hello", replace(launch, host="devbox"))) == ""
    assert owners.host_for(Reply("theirs", "hello", launch)) == "devbox"
    with pytest.raises(RoostError, match="different machines"):
        owners.host_for(SwapRows("mine", "theirs"))


@pytest.mark.parametrize("mode", ["auto", "bypassPermissions"])
def test_a_browser_has_no_way_to_choose(mode):
    guard, started_so = BrowserGuard(), replace(launch, flags=Flags(permission_mode=mode))
    for request in (
        Configure("a", mode=mode),
        Respond("a", 1, Answer(mode)),
        Dispatch(started_so, ""),
    ):
        with pytest.raises(RoostError, match="only in a terminal"):
            guard.outgoing(request)
    plan = Dialog("Go ahead?", (), (Choice(mode, "Yes"), Choice("default", "Ask")), "no")
    assert guard.incoming(plan).choices == (Choice("default", "Ask"),)
