"""OpenTelemetry spans for a run and its steps. Unless an endpoint is set, nothing is even imported."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING

from savefold import __version__
from savefold.common.errors import InputError

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

_EXPORT_SECONDS = 0.5


@cache
def provider(endpoint: str) -> "TracerProvider":
    try:
        import requests
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise InputError("`otlp_endpoint` needs savefold's `otel` extra", "Install it.") from None
    session = requests.Session()
    session.trust_env = False  # A proxy variable would take the spans off this machine.
    made = TracerProvider(resource=Resource({"service.name": "savefold", "service.version": __version__}))
    made.add_span_processor(
        BatchSpanProcessor(OTLPSpanExporter(endpoint, timeout=_EXPORT_SECONDS, session=session))
    )
    return made


@contextmanager
def traced(endpoint: str | None, run: str) -> Iterator[Callable[[str], AbstractContextManager[object]]]:
    """Yields what opens a span for each step. Spans hold the run's id, and nothing from the bundle."""
    if endpoint is None:
        yield nullcontext
        return
    tracer = provider(endpoint).get_tracer("savefold")

    def span(name: str) -> AbstractContextManager[object]:
        return tracer.start_as_current_span(
            name, attributes={"savefold.run": run}, record_exception=False, set_status_on_exception=False
        )

    with span("run"):
        yield span
    provider(endpoint).force_flush()
