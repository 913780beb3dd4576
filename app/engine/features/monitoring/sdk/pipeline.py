"""The providers of one destination. None is global, as sessions may differ in theirs."""

import platform
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.metrics import Counter, MeterProvider
from opentelemetry.sdk.metrics.export import (
    AggregationTemporality,
    MetricReader,
    PeriodicExportingMetricReader,
)
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import DEFAULT_ON
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

import roost
from roost.app.config.errors import RoostError
from roost.app.engine.features.monitoring.destination import Destination, Stream
from roost.app.engine.features.monitoring.privacy import Value
from roost.app.engine.features.monitoring.sdk.exporters import exporters_for

Attributes = Mapping[str, Value]
_PREFIX = "claude_code."
_UNITS = {
    "session.count": "",
    "lines_of_code.count": "",
    "pull_request.count": "",
    "commit.count": "",
    "cost.usage": "USD",
    "token.usage": "tokens",
    "code_edit_tool.decision": "",
    "active_time.total": "s",
}


class Pipeline:
    _shared: ClassVar[dict[Destination, "Pipeline"]] = {}
    _lock = threading.Lock()

    @classmethod
    def join(cls, destination: Destination) -> "Pipeline":
        """Blocks, like `leave`."""
        with cls._lock:
            pipeline = cls._shared[destination] = cls._shared.get(destination) or cls(destination)
            pipeline._users += 1
            return pipeline

    def leave(self, seconds: float) -> None:
        """Send what is waiting. A collector that is down must not keep the process alive."""
        with self._lock:
            self._users -= 1
            if is_last := not self._users:
                del self._shared[self._destination]
                self._stop_serving()
        deadline = time.monotonic() + seconds
        threads = [
            threading.Thread(target=each.shutdown if is_last else each.force_flush, daemon=True)
            for each in (self._meters, self._loggers, self._tracers)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(deadline - time.monotonic())

    def __init__(self, destination: Destination) -> None:
        self._destination, self._users = destination, 0
        self._stop_serving: Callable[[], None] = lambda: None
        resource = Resource(
            {
                "service.name": "roost",
                "service.version": roost.__version__,
                "os.type": platform.system().lower(),
                "host.arch": platform.machine(),
                **dict(destination.resource),
            }
        )
        metrics, logs, traces = destination.metrics, destination.logs, destination.traces
        readers = self._readers(metrics) if metrics else []
        self._meters = MeterProvider(readers, resource, shutdown_on_exit=False)
        self._loggers = LoggerProvider(resource, shutdown_on_exit=False)
        self._tracers = TracerProvider(DEFAULT_ON, resource, shutdown_on_exit=False)
        if logs:
            for exporter in exporters_for("logs", logs):
                batches = BatchLogRecordProcessor(exporter, schedule_delay_millis=logs.interval_ms)
                self._loggers.add_log_record_processor(batches)
        if traces:
            for exporter in exporters_for("traces", traces):
                spans = BatchSpanProcessor(exporter, schedule_delay_millis=traces.interval_ms)
                self._tracers.add_span_processor(spans)
        meter = self._meters.get_meter("roost")
        # Prometheus would append the units to the names that dashboards know.
        has_units = bool(metrics and not metrics.scraped_at)
        self._counters = {
            name: meter.create_counter(_PREFIX + name, unit if has_units else "")
            for name, unit in _UNITS.items()
        }
        self._logger = self._loggers.get_logger("roost")
        self._tracer = self._tracers.get_tracer("roost") if traces else trace.NoOpTracer()

    def _readers(self, stream: Stream) -> list[MetricReader]:
        readers = [self._serve(*stream.scraped_at)] if stream.scraped_at else []
        kind = AggregationTemporality["CUMULATIVE" if self._destination.is_cumulative else "DELTA"]
        for exporter in exporters_for("metrics", stream, preferred_temporality={Counter: kind}):
            readers.append(PeriodicExportingMetricReader(exporter, stream.interval_ms))
        return readers

    def _serve(self, host: str, port: int) -> MetricReader:
        from opentelemetry.exporter.prometheus import PrometheusMetricReader
        from prometheus_client import CollectorRegistry, start_http_server

        registry = CollectorRegistry()
        try:
            server, _ = start_http_server(port, host, registry)
        except (OSError, OverflowError) as error:
            raise RoostError(f"Cannot serve Prometheus on {host}:{port}: {error}.") from None

        def stop() -> None:
            server.shutdown()
            server.server_close()

        self._stop_serving = stop
        return PrometheusMetricReader(registry=registry)

    def count(self, name: str, amount: float, attributes: Attributes) -> None:
        self._counters[name].add(amount, attributes)

    def emit(self, name: str, attributes: Attributes, during: Any) -> None:
        context = trace.set_span_in_context(during) if during else Context()
        self._logger.emit(
            timestamp=time.time_ns(), context=context, body=_PREFIX + name, attributes=attributes
        )

    def begin(self, name: str, parent: Any, traceparent: str, began: float) -> trace.Span:
        if parent:
            context = trace.set_span_in_context(parent)
        else:
            context = TraceContextTextMapPropagator().extract({"traceparent": traceparent})
        return self._tracer.start_span(_PREFIX + name, context, start_time=int(began * 1e9))

    @staticmethod
    def end(span: trace.Span, attributes: Attributes, *, has_failed: bool) -> None:
        span.set_attributes(attributes)
        if has_failed:
            span.set_status(trace.StatusCode.ERROR)
        span.end()
