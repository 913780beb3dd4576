"""Reaching Claude through Amazon, Google or Microsoft."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from roost.app.config.env import switch
from roost.app.config.errors import RoostError

Provider = Literal["bedrock", "mantle", "vertex", "foundry"]
_URL_VARIABLES = {"mantle": "ANTHROPIC_BEDROCK_MANTLE_BASE_URL"}
_KEY_VARIABLES = {
    "bedrock": ("AWS_BEARER_TOKEN_BEDROCK",),
    "mantle": ("AWS_BEARER_TOKEN_BEDROCK",),
    "vertex": (),
    "foundry": ("ANTHROPIC_FOUNDRY_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY"),
}
_BEDROCK_AREAS = {"us-gov-": "us-gov", "us-": "us", "eu-": "eu", "ap-": "apac"}


class Cloud(NamedTuple):
    provider: Provider
    url: str
    region: str = ""
    project: str = ""
    model_prefix: str = ""
    key_variable: str | None = None
    """None if credentials come from the provider's own sign-in."""

    def model_id(self, name: str) -> str:
        """The provider's name for a model. One that is already in its form is left alone."""
        return self.model_prefix + name if name.startswith("claude-") else name


def cloud_of(env: Mapping[str, str]) -> Cloud | None:
    chosen = (name for name in get_args(Provider) if switch(env, f"CLAUDE_CODE_USE_{name.upper()}"))
    if not (provider := next(chosen, None)):
        return None
    switched = f"CLAUDE_CODE_USE_{provider.upper()}"

    def needed(*names: str) -> str:
        if value := next(filter(None, (env.get(name, "").strip() for name in names)), ""):
            return value
        raise RoostError(f"{switched} needs {' or '.join(names)} to be set.")

    url = env.get(
        _URL_VARIABLES.get(provider, f"ANTHROPIC_{provider.upper()}_BASE_URL"), ""
    ).strip()
    key = next((name for name in _KEY_VARIABLES[provider] if env.get(name, "").strip()), None)
    # A gateway in front of the provider does the signing, and may want a token of its own.
    if switch(env, f"CLAUDE_CODE_SKIP_{provider.upper()}_AUTH"):
        key = "ANTHROPIC_AUTH_TOKEN"
    if provider == "foundry":
        if not key:
            needed(*_KEY_VARIABLES[provider])
        resource = url or needed("ANTHROPIC_FOUNDRY_RESOURCE", "ANTHROPIC_FOUNDRY_BASE_URL")
        url = url or f"https://{resource}.services.ai.azure.com/anthropic"
        return Cloud(provider, url, key_variable=key)
    if provider == "vertex":
        region = needed("CLOUD_ML_REGION")
        project = needed("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT")
        return Cloud(provider, url or _vertex_url(region), region, project, key_variable=key)
    region = needed("AWS_REGION", "AWS_DEFAULT_REGION")
    if provider == "mantle":
        url = url or f"https://bedrock-mantle.{region}.api.aws/anthropic"
        return Cloud(provider, url, region, "", "anthropic.", key)
    areas = (area for start, area in _BEDROCK_AREAS.items() if region.startswith(start))
    area = env.get("ANTHROPIC_BEDROCK_REGION_PREFIX") or next(areas, "global")
    url = url or f"https://bedrock-runtime.{region}.amazonaws.com"
    return Cloud(provider, url, region, "", f"{area}.anthropic.", key)


def _vertex_url(region: str) -> str:
    hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
    return f"https://{hosts.get(region, f'{region}-aiplatform')}.googleapis.com/v1"
