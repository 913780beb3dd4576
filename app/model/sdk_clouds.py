"""The SDK's clients for the cloud providers. Each is told everything, so it looks nothing up."""

from typing import Any

from anthropic import APIRequest, AsyncCallNext
from anthropic.lib.bedrock import AsyncAnthropicBedrock, AsyncAnthropicBedrockMantle
from anthropic.lib.foundry import AsyncAnthropicFoundry
from anthropic.lib.vertex import AsyncAnthropicVertex

from roost.app.config.clouds import Cloud
from roost.app.model.route import Route


async def _unchanged(request: APIRequest, call_next: AsyncCallNext) -> Any:
    """Given any middleware, the SDK turns Bedrock's binary stream into ordinary events."""
    return await call_next(request)


def cloud_client(cloud: Cloud, route: Route, options: dict[str, Any]) -> Any:
    secret = route.secret or "none"
    if cloud.provider == "vertex":
        return AsyncAnthropicVertex(
            region=cloud.region, project_id=cloud.project, access_token=secret, **options
        )
    if cloud.provider == "foundry":
        if cloud.key_variable == "ANTHROPIC_FOUNDRY_API_KEY":
            return AsyncAnthropicFoundry(api_key=secret, **options)
        return AsyncAnthropicFoundry(azure_ad_token_provider=lambda: secret, **options)
    if signed := route.cloud_pass:
        options |= {"aws_access_key": signed.access_key, "aws_session_token": signed.session_token}
    options |= {"aws_secret_key" if signed else "api_key": secret, "aws_region": cloud.region}
    if cloud.provider == "mantle":
        return AsyncAnthropicBedrockMantle(**options)
    return AsyncAnthropicBedrock(middleware=[_unchanged], **options)
