"""Reaching Claude through Amazon, Google or Microsoft."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from roost.app.config.env import switch
from roost.app.config.errors import RoostError

Provider = Literal["bedrock", "mantle", "vertex", "foundry"]
GATEWAY_TOKEN = "ANTHROPIC_AUTH_TOKEN"
_URL_VARIABLES = {"mantle": "ANTHROPIC_BEDROCK_MANTLE_BASE_URL"}
_KEY_VARIABLES = {
    "bedrock": ("AWS_BEARER_TOKEN_BEDROCK",),
    "mantle": ("AWS_BEARER_TOKEN_BEDROCK",),
    "vertex": (),
    "foundry": ("ANTHROPIC_FOUNDRY_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY"),
}
_BEDROCK_AREAS = {"us-gov-": "us-gov", "us-": "us", "eu-": "eu", "ap-": "apac"}
_DATED = {"claude-haiku-4-5": "claude-haiku-4-5-20251001"}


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
        if not name.startswith("claude-"):
            return name
        if dated := re.fullmatch(r"(.*)-(\d{8})", _DATED.get(name, name)):
            forms = {"bedrock": f"{dated[0]}-v1:0", "vertex": f"{dated[1]}@{dated[2]}"}
            name = forms.get(self.provider, name)
        is_versioned = (self.provider, name) == ("bedrock", "claude-opus-4-6")
        return self.model_prefix + name + ("-v1" if is_versioned else "")


def cloud_of(env: Mapping[str, str], model_id: str = "") -> Cloud | None:
    """A model may have a region or an endpoint of its own."""
    chosen = [name for name in get_args(Provider) if switch(env, f"CLAUDE_CODE_USE_{name.upper()}")]
    if not chosen:
        return None
    is_mantles = "mantle" in chosen and model_id.startswith("anthropic.")
    provider: Provider = "mantle" if is_mantles else chosen[0]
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
        key = key or GATEWAY_TOKEN
    if provider == "foundry":
        if not key:
            needed(*_KEY_VARIABLES[provider])
        resource = url or needed("ANTHROPIC_FOUNDRY_RESOURCE", "ANTHROPIC_FOUNDRY_BASE_URL")
        url = url or f"https://{resource}.services.ai.azure.com/anthropic"
        return Cloud(provider, url, key_variable=key)
    if provider == "vertex":
        region = needed(*_vertex_region_variables(model_id), "CLOUD_ML_REGION")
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


def _vertex_region_variables(model_id: str) -> list[str]:
    """Some have the version before the line, and some after."""
    if not (named := re.match(r"claude-([a-z]+)-(\d+(?:-\d\b)?)", model_id)):
        return []
    line, version = named[1].upper(), named[2].replace("-", "_")
    return [f"VERTEX_REGION_CLAUDE_{name}" for name in (f"{version}_{line}", f"{line}_{version}")]


def _vertex_url(region: str) -> str:
    hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
    return f"https://{hosts.get(region, f'{region}-aiplatform')}.googleapis.com/v1"
