"""Where telemetry goes, read from a session's environment. The SDK would read the worker's."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from roost.app.config.env import choice, number, switch
from roost.app.config.errors import RoostError
from roost.app.config.settings import Settings
from roost.app.model.route import proxy_for

Signal = Literal["metrics", "logs", "traces"]
Pairs = tuple[tuple[str, str], ...]
_OTLP = "OTEL_EXPORTER_OTLP_"
_PROTOCOLS = ("http/protobuf", "grpc")
_INTERVALS: dict[Signal, tuple[str, int]] = {
    "metrics": ("OTEL_METRIC_EXPORT_INTERVAL", 60_000),
    "logs": ("OTEL_LOGS_EXPORT_INTERVAL", 5_000),
    "traces": ("OTEL_TRACES_EXPORT_INTERVAL", 5_000),
}
_CREDENTIALS = ("HEADERS", "CLIENT_KEY", "CLIENT_CERTIFICATE")


@dataclass(frozen=True)
class Collector:
    url: str
    is_grpc: bool
    headers: Pairs
    seconds: float
    is_compressed: bool
    proxy: str | None
    authority: str | None
    client_key: str | None
    client_certificate: str | None


@dataclass(frozen=True)
class Stream:
    """How one signal leaves."""

    interval_ms: int
    collector: Collector | None
    is_printed: bool
    scraped_at: tuple[str, int] | None


@dataclass(frozen=True)
class Destination:
    """Sessions with equal ones share their providers."""

    resource: Pairs
    is_cumulative: bool
    metrics: Stream | None
    logs: Stream | None
    traces: Stream | None


def destination_of(settings: Settings, directory: Path) -> Destination | None:
    if not switch(settings.env, "CLAUDE_CODE_ENABLE_TELEMETRY"):
        return None
    env = _under_policy(settings)
    metrics, logs = _stream(env, "metrics", directory), _stream(env, "logs", directory)
    has_traces = switch(env, "CLAUDE_CODE_ENHANCED_TELEMETRY_BETA")
    traces = _stream(env, "traces", directory) if has_traces else None
    if not (metrics or logs or traces):
        return None
    resource = _pairs(env.get("OTEL_RESOURCE_ATTRIBUTES", ""), "OTEL_RESOURCE_ATTRIBUTES")
    if name := env.get("OTEL_SERVICE_NAME"):
        resource += (("service.name", name),)
    is_cumulative = choice(env, f"{_OTLP}METRICS_TEMPORALITY_PREFERENCE", ("cumulative",))
    return Destination(resource, bool(is_cumulative), metrics, logs, traces)


def _under_policy(settings: Settings) -> dict[str, str]:
    """Nobody else can redirect what managed settings send, or where their credentials go."""
    managed = {
        name
        for entry in settings.entries
        if entry.is_managed and entry.key == "env"
        for name in entry.value
        if name.startswith(_OTLP)
    }
    locked = {name.removeprefix(_OTLP) for name in managed}
    if any(name.endswith(_CREDENTIALS) for name in managed):
        locked.add("ENDPOINT")
    scopes = ("", "METRICS_", "LOGS_", "TRACES_")
    barred = {_OTLP + scope + key for scope in scopes for key in locked} - managed
    return {name: value for name, value in settings.env.items() if name not in barred}


def _stream(env: Mapping[str, str], signal: Signal, directory: Path) -> Stream | None:
    variable = f"OTEL_{signal.upper()}_EXPORTER"
    chosen = {word.strip().lower() for word in env.get(variable, "").split(",")} - {"", "none"}
    known = ["otlp", "console", *(["prometheus"] if signal == "metrics" else [])]
    if unknown := chosen - set(known):
        raise RoostError(f"{variable} takes {', '.join(known)} or none, not {unknown.pop()!r}.")
    if not chosen:
        return None
    host = env.get("OTEL_EXPORTER_PROMETHEUS_HOST") or "127.0.0.1"
    port = number(env, "OTEL_EXPORTER_PROMETHEUS_PORT", 9464)
    return Stream(
        max(number(env, *_INTERVALS[signal]), 1),
        _collector(env, signal, directory) if "otlp" in chosen else None,
        "console" in chosen,
        (host, port) if "prometheus" in chosen else None,
    )


def _collector(env: Mapping[str, str], signal: Signal, directory: Path) -> Collector:
    def variable(key: str) -> str:
        own = f"{_OTLP}{signal.upper()}_{key}"
        return own if env.get(own) else _OTLP + key

    def value(key: str) -> str:
        return env.get(variable(key), "").strip()

    def file(key: str) -> str | None:
        if value(key) and not (directory / value(key)).is_file():
            raise RoostError(f"{variable(key)}: there is no file {value(key)}.")
        return str(directory / value(key)) if value(key) else None

    if (protocol := value("PROTOCOL") or _PROTOCOLS[0]) not in _PROTOCOLS:
        takes = " or ".join(_PROTOCOLS)
        raise RoostError(f"{variable('PROTOCOL')} takes {takes}, not {protocol!r}.")
    is_grpc = protocol == "grpc"
    url = value("ENDPOINT") or f"http://localhost:{4317 if is_grpc else 4318}"
    if is_grpc and "://" not in url:
        url = f"{'http' if switch(env, variable('INSECURE')) else 'https'}://{url}"
    if not (url.startswith(("http://", "https://")) and urlsplit(url).hostname):
        raise RoostError(f"{variable('ENDPOINT')} must be an http:// or https:// URL.")
    if not is_grpc and variable("ENDPOINT") == f"{_OTLP}ENDPOINT":
        url = f"{url.rstrip('/')}/v1/{signal}"
    names = dict.fromkeys((f"{_OTLP}HEADERS", variable("HEADERS")))
    headers = {k.lower(): v for name in names for k, v in _pairs(env.get(name, ""), name)}
    return Collector(
        url,
        is_grpc,
        tuple(headers.items()),
        number(env, variable("TIMEOUT"), 10_000) / 1000,
        value("COMPRESSION") == "gzip",
        proxy_for(url, env),
        *map(file, ("CERTIFICATE", "CLIENT_KEY", "CLIENT_CERTIFICATE")),
    )


def _pairs(text: str, variable: str) -> Pairs:
    parts = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(key.strip() and sign for key, sign, _ in parts):
        raise RoostError(f"{variable} takes key=value pairs, with commas between them.")
    return tuple((unquote(key.strip()), unquote(value.strip())) for key, _, value in parts)
