from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from roost.app.engine.features.schedules.timing import next_due, split_interval
from roost.app.tools.errors import ToolError

BERLIN = ZoneInfo("Europe/Berlin")
SATURDAY = datetime(2027, 3, 27, 10, 1, tzinfo=BERLIN)


@pytest.mark.parametrize(
    ("text", "cron", "prompt"),
    [
        ("5m check it", "*/5 * * * *", "check it"),
        ("20s", "*/1 * * * *", ""),
        ("7m /review 12", "*/6 * * * *", "/review 12"),
        ("90m a", "0 */2 * * *", "a"),
        ("1d a", "0 0 */1 * *", "a"),
        ("check it every 2 hours", "0 */2 * * *", "check it"),
        ("check it every minute", "*/1 * * * *", "check it"),
        ("check every PR", None, "check every PR"),
        ("5mm bolts", None, "5mm bolts"),
    ],
)
def test_an_interval_is_rounded_to_a_clean_step(text, cron, prompt):
    cadence, rest = split_interval(text)
    assert (cadence and cadence.cron, rest) == (cron, prompt)


@pytest.mark.parametrize(
    ("cron", "id", "is_recurring", "due"),
    [
        ("*/10 * * * *", "00000000", True, "27 10:10:00"),
        ("*/10 * * * *", "80000000", True, "27 10:12:30"),
        ("0 9 * * *", "80000000", True, "28 09:15:00"),  # The clocks change that night.
        ("30 10 * * *", "80000000", False, "27 10:29:15"),
        ("31 10 * * *", "80000000", False, "27 10:31:00"),
        ("1 0 15 * 1", "00000000", True, "29 00:01:00"),  # A Monday or the 15th.
    ],
)
def test_the_next_run_is_in_local_time_with_an_offset_from_the_id(cron, id, is_recurring, due):
    moment = next_due(cron, id, SATURDAY, is_recurring=is_recurring)
    assert f"{datetime.fromtimestamp(moment, BERLIN):%d %T}" == due


@pytest.mark.parametrize(
    "cron", ["", "* * * *", "* * * * * *", "0 0 * * MON", "61 * * * *", "*/0 * * * *", "0 0 30 2 *"]
)
def test_a_bad_expression_is_refused(cron):
    with pytest.raises(ToolError, match=r"cron expression|no date"):
        next_due(cron, "00000000", SATURDAY, is_recurring=True)
