"""The SDK's exporters, given every setting so that they fall back on none of the process's."""

import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from opentelemetry.sdk.logs.export import ConsoleLogRecordExporter
from opentelemetry.sdk.metrics.export import ConsoleMetricExporter
from opentelemetry.sdk.trace.export import ConsoleSpanExporter

from roost.app.engine.features.monitoring.destination import Collector, Signal, Stream

_KINDS: dict[Signal, tuple[str, str, type[Any]]] = {
    "metrics": ("metric_exporter", "OTLPMetricExporter", ConsoleMetricExporter),
    "logs": ("log_exporter", "OTLPLogExporter", ConsoleLogRecordExporter),
    "traces": ("trace_exporter", "OTLPSpanExporter", ConsoleSpanExporter),
}


def exporters_for(signal: Signal, stream: Stream, **options: Any) -> Iterator[Any]:
    module, name, console = _KINDS[signal]
    if stream.is_printed:
        # Stdout belongs to print mode's output.
        yield console(out=sys.stderr, **options)
    if collector := stream.collector:
        package = f"opentelemetry.exporter.otlp.proto.{'grpc' if collector.is_grpc else 'http'}"
        yield getattr(import_module(f"{package}.{module}"), name)(
            endpoint=collector.url,
            headers=dict(collector.headers),
            timeout=collector.seconds,
            **(_over_grpc if collector.is_grpc else _over_http)(collector),
            **options,
        )


def _over_http(collector: Collector) -> dict[str, Any]:
    import requests
    from opentelemetry.exporter.otlp.proto.http import Compression

    session = requests.Session()
    session.trust_env = False
    session.proxies = {"all": collector.proxy} if collector.proxy else {}
    return {
        "session": session,
        "compression": Compression.Gzip if collector.is_compressed else Compression.NoCompression,
        "certificate_file": collector.authority,
        "client_key_file": collector.client_key,
        "client_certificate_file": collector.client_certificate,
    }


def _over_grpc(collector: Collector) -> dict[str, Any]:
    grpc = import_module("grpc")

    files = collector.authority, collector.client_key, collector.client_certificate
    pems = (Path(file).read_bytes() if file else None for file in files)
    proxy = collector.proxy
    return {
        "insecure": collector.url.startswith("http://"),
        "credentials": grpc.ssl_channel_credentials(*pems),
        "compression": grpc.Compression.Gzip if collector.is_compressed else None,
        "channel_options": (
            ("grpc.http_proxy", proxy) if proxy else ("grpc.enable_http_proxy", 0),
        ),
    }
