import os
import signal

import pytest

from roost.app.config.child import Flooded, in_shell, run_child
from tests.kit import eventually, is_alive


async def test_what_a_program_leaves_running_is_not_waited_for(tmp_path):
    done = await run_child(in_shell("sleep 600 & echo $!; cat >&2"), tmp_path, None, stdin=b"hi")
    left = int(done.stdout)
    assert is_alive(left)
    os.kill(left, signal.SIGKILL)
    assert (done.code, done.stderr) == (0, b"hi")


async def test_a_flood_ends_the_program_and_all_that_it_started(tmp_path):
    with pytest.raises(Flooded) as flood:
        await run_child(in_shell("sleep 600 & echo $!; yes"), tmp_path, None, most_bytes=100)
    assert len(flood.value.stdout) == 100
    eventually(lambda: not is_alive(int(flood.value.stdout.split()[0])))
