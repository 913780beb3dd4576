import subprocess
import sys

import pytest

from tests.faults.enclosure import PROJECT
from tests.kit import needs


@pytest.mark.skipif(sys.platform != "linux", reason="The run needs Linux's namespaces.")
@pytest.mark.timeout(900)
def test_nothing_is_lost_to_one_fault_of_each_kind_and_each_check_can_fail(tmp_path):
    needs("bwrap")
    options = ("--quick", "--sessions", "4", "--count", "14", "--folder", tmp_path)
    done = subprocess.run(
        [sys.executable, "-m", "tests.faults", "faults", *options],
        cwd=PROJECT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "Nothing is wrong" in done.stdout, done.stdout + done.stderr
