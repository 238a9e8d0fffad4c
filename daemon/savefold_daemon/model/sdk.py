"""Each provider's client from the SDK, given all that it would otherwise look for. Slow to import."""

from functools import cache, partial
from typing import Any

from anthropic import Anthropic, AnthropicBedrock, AnthropicFoundry, AnthropicVertex, DefaultHttpxClient
from httpx2 import create_ssl_context

from savefold_daemon.clock import Clock
from savefold_daemon.config import ModelSettings
from savefold_daemon.model.credentials import AwsAccessKey, Credential, ServiceAccount

Client = Anthropic | AnthropicBedrock | AnthropicVertex

_UNSIGNED = "unsigned"
"""Keeps a client from looking for credentials. The signature takes its place as each request leaves."""


_certificates = cache(partial(create_ssl_context, trust_env=False))
"""They take longer to load than the rest of a client."""


def client_for(model: ModelSettings, credential: Credential, clock: Clock) -> Client:
    http = DefaultHttpxClient(verify=_certificates(), trust_env=False, follow_redirects=False)
    region = model.region or ""
    options: dict[str, Any] = {
        "base_url": model.address,
        "max_retries": 0,
        "open_telemetry": False,
        "http_client": http,
    }
    client: Client
    if isinstance(credential, ServiceAccount):
        http.event_hooks["request"].append(lambda request: credential.sign(request, clock.time()))
        project = model.project_id or credential.project
        client = AnthropicVertex(access_token=_UNSIGNED, region=region, project_id=project, **options)
    elif isinstance(credential, AwsAccessKey):
        http.event_hooks["request"].append(partial(credential.sign, region=region))
        client = AnthropicBedrock(api_key=_UNSIGNED, aws_region=region, **options)
    elif model.provider == "bedrock":
        client = AnthropicBedrock(api_key=credential.key, aws_region=region, **options)
    elif model.provider == "foundry":
        client = AnthropicFoundry(api_key=credential.key, **options)
    else:
        client = Anthropic(api_key=credential.key, **options)
    # No argument switches ANTHROPIC_CUSTOM_HEADERS off.
    client._custom_headers = {"anthropic-workspace-id": model.workspace_id} if model.workspace_id else {}
    return client
