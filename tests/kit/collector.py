"""An OTLP receiver on loopback, over HTTP and gRPC, that keeps all that it is sent."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

_REQUESTS = {
    "logs": ExportLogsServiceRequest,
    "metrics": ExportMetricsServiceRequest,
    "trace": ExportTraceServiceRequest,
}


def attributes(item):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in item.attributes}


class Collector:
    def __init__(self):
        self.raw, self.headers, self.resources = b"", [], []
        self.logs, self.metrics, self.spans = [], [], []
        self.env = {
            "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
            "CLAUDE_CODE_ENHANCED_TELEMETRY_BETA": "1",
            "CLAUDE_CODE_OTEL_SHUTDOWN_TIMEOUT_MS": "30000",
            **{f"OTEL_{signal}_EXPORTER": "otlp" for signal in ("METRICS", "LOGS", "TRACES")},
        }
        self._lock = threading.Lock()

    def take(self, path, headers, body):
        signal = next(signal for signal in _REQUESTS if signal in path)
        kind, items = {"logs": ("logs", "log_records"), "trace": ("spans", "spans")}.get(
            signal, ("metrics", "metrics")
        )
        with self._lock:
            self.raw += body
            self.headers.append({name.lower(): value for name, value in headers})
            for each in getattr(_REQUESTS[signal].FromString(body), f"resource_{kind}"):
                self.resources.append(attributes(each.resource))
                for scope in getattr(each, f"scope_{kind}"):
                    getattr(self, kind).extend(getattr(scope, items))

    def events(self, name):
        wanted = (log for log in self.logs if log.body.string_value == f"claude_code.{name}")
        return list(map(attributes, wanted))

    def total(self, name, **where):
        return sum(
            getattr(point, point.WhichOneof("value"))
            for metric in self.metrics
            for point in metric.sum.data_points
            if metric.name == f"claude_code.{name}" and attributes(point).items() >= where.items()
        )

    @property
    def lineages(self):
        """Each span's name after its ancestors', as in `interaction > tool`."""
        by_id = {span.span_id: span for span in self.spans}

        def lineage(span):
            name, parent = span.name.removeprefix("claude_code."), by_id.get(span.parent_span_id)
            return f"{lineage(parent)} > {name}" if parent else name

        return set(map(lineage, self.spans))


@contextmanager
def over_http():
    collector = Collector()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            collector.take(self.path, self.headers.items(), body)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        collector.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        yield collector
        server.shutdown()


@contextmanager
def over_grpc():
    # Or it would hook every later fork of this process, such as a pty test's.
    os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
    import grpc

    collector = Collector()

    class Handler(grpc.GenericRpcHandler):
        def service(self, call):
            return grpc.unary_unary_rpc_method_handler(
                lambda body, _: collector.take(call.method, call.invocation_metadata, body) or b""
            )

    with ThreadPoolExecutor(2) as threads:
        server = grpc.server(threads, [Handler()])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        collector.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{port}"
        collector.env["OTEL_EXPORTER_OTLP_PROTOCOL"] = "grpc"
        yield collector
        server.stop(0).wait()
