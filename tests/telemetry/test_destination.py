from pathlib import Path

import pytest

from roost.app.config.errors import RoostError
from roost.app.config.paths import MANAGED
from roost.app.config.settings import Entry, Settings
from roost.app.config.trust import Trust
from roost.app.engine.features.monitoring.destination import destination_of

ON = {"CLAUDE_CODE_ENABLE_TELEMETRY": "1", "OTEL_LOGS_EXPORTER": "otlp"}


def destination(managed=None, **otlp):
    def named(values):
        return {f"OTEL_EXPORTER_OTLP_{key}": value for key, value in (values or {}).items()}

    entries = [Entry(f"{MANAGED}/managed-settings.json", "env", named(managed))]
    env = ON | named(otlp) | named(managed)
    return destination_of(Settings(Trust.FULL, env=env, entries=entries), Path("/"))


def test_a_signals_own_endpoint_is_used_as_it_is_unless_policy_names_one():
    assert destination(ENDPOINT="http://a.test/").logs.collector.url == "http://a.test/v1/logs"
    assert destination(LOGS_ENDPOINT="http://b.test/x").logs.collector.url == "http://b.test/x"
    for managed in ({"ENDPOINT": "http://firm.test"}, {"HEADERS": "key=theirs"}):
        assert (
            "b.test" not in destination(managed, LOGS_ENDPOINT="http://b.test").logs.collector.url
        )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PROTOCOL", "http/json"),
        ("ENDPOINT", "collector.test"),
        ("LOGS_HEADERS", "Bearer secret"),
        ("TIMEOUT", "soon"),
        ("CERTIFICATE", "missing.pem"),
    ],
)
def test_a_bad_value_names_its_variable(name, value):
    with pytest.raises(RoostError, match=f"OTEL_EXPORTER_OTLP_{name}") as caught:
        destination(**{name: value})
    assert "secret" not in str(caught.value)
