"""All that imports OpenTelemetry. It is loaded on a thread, and only if telemetry is on."""
