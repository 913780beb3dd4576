"""What each model can do and what it costs."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import asdict, replace

from roost.app.config.env import switch
from roost.app.config.launch import MODEL_LINES, Effort
from roost.app.config.schema import ModelFacts, Price

EFFORTS: tuple[Effort, ...] = get_args(Effort)
_GENERATION_4_6 = {
    "efforts": ("low", "medium", "high", "max"),
    "thinking_off": "omitted",
    "must_read_to_edit": True,
}
_OFF_UP_TO_HIGH = {"thinking_off": "disabled", "always_thinks_at": ("xhigh", "max")}
# `opusplan` works with Sonnet. In plan mode, the session asks for Opus instead.
_SYNONYMS = {"default": "opus", "best": "fable", "opusplan": "sonnet"}


class Model(Struct, frozen=True):
    id: str
    price: Price | None = None
    line: str | None = None
    context_window: int = 1_000_000
    max_output_tokens: int = 128_000
    efforts: tuple[Effort, ...] = EFFORTS
    thinking: Literal["adaptive", "budget", "none"] = "adaptive"
    thinking_off: Literal["never", "omitted", "disabled", "between_tools"] = "never"
    """The `thinking` type that turns it off."""
    always_thinks_at: tuple[Effort, ...] = ()
    costlier_above: int | None = None
    """The input size past which every price is five times as high."""
    must_read_to_edit: bool = False

    def can_skip_thinking(self, effort: Effort | None) -> bool:
        return self.thinking != "adaptive" or (
            self.thinking_off != "never" and effort not in self.always_thinks_at
        )

    def nearest_effort(self, wanted: Effort | None) -> Effort | None:
        lower = EFFORTS[: EFFORTS.index(wanted) + 1] if wanted else ()
        return next((effort for effort in reversed(lower) if effort in self.efforts), None)


def _claude(name: str, input: float, output: float, cache_read: float, **facts: object) -> Model:
    model = Model(f"claude-{name}", Price(input, output, cache_read), name.partition("-")[0])
    return replace(model, **facts)


# Newest first within each line.
BUILT_IN = (
    _claude("fable-5-2", 8, 40, 0.20),
    _claude("fable-5-1", 10, 50, 0.25),
    _claude("fable-5", 10, 50, 1),
    _claude("opus-5-6", 4, 20, 0.20),
    _claude("opus-5-5", 4, 20, 0.20),
    _claude("opus-5", 5, 25, 0.50, **_OFF_UP_TO_HIGH),
    _claude("opus-4-8", 5, 25, 0.50, thinking_off="omitted"),
    _claude("opus-4-7", 5, 25, 0.50, thinking_off="omitted"),
    _claude("opus-4-6", 5, 25, 0.50, **_GENERATION_4_6),
    _claude("sonnet-5-6", 2, 10, 0.10),
    _claude("sonnet-5-5", 2, 10, 0.10, thinking_off="between_tools"),
    _claude("sonnet-5", 2, 10, 0.20, thinking_off="disabled"),
    _claude("sonnet-4-6", 3, 15, 0.30, **_GENERATION_4_6),
    _claude("haiku-5-5", 0.10, 0.50, 0.01, costlier_above=100_000, **_OFF_UP_TO_HIGH),
    _claude(
        "haiku-4-5",
        1,
        5,
        0.10,
        context_window=200_000,
        max_output_tokens=64_000,
        efforts=(),
        thinking="budget",
        must_read_to_edit=True,
    ),
)


class ModelTable:
    """The built-in table, under what the API lists, under the user's `models` setting."""

    def __init__(
        self, env: Mapping[str, str], listed: Iterable[Model], overrides: Mapping[str, ModelFacts]
    ) -> None:
        self._env = env
        self._overrides = overrides
        self._models = {model.id: model for model in listed}
        for model in BUILT_IN:
            self._models.setdefault(model.id, model)
        self._resolved: dict[str, Model] = {}

    def resolve(self, name: str) -> Model:
        """The model that an id or alias stands for."""
        if name not in self._resolved:
            self._resolved[name] = self._look_up(name)
        return self._resolved[name]

    def _look_up(self, name: str) -> Model:
        name = name.strip().removesuffix("[1m]")
        if (line := _SYNONYMS.get(name.lower(), name.lower())) in MODEL_LINES:
            newest = next(model.id for model in self._models.values() if model.line == line)
            pinned = self._env.get(f"ANTHROPIC_DEFAULT_{line.upper()}_MODEL")
            name = (pinned or newest).removesuffix("[1m]")
        model = self._models.get(name) or built_in(name) or _unknown(name)
        if switch(self._env, "CLAUDE_CODE_DISABLE_1M_CONTEXT"):
            model = replace(model, context_window=min(model.context_window, 200_000))
        facts = asdict(self._overrides.get(name, ModelFacts()))
        return replace(model, id=name, **{key: value for key, value in facts.items() if value})


def built_in(model_id: str) -> Model | None:
    """Also finds a model whose id has a date after it, or a gateway's prefix before it."""
    undated = re.sub(r"^.*(?=claude-)|([-@]\d{8}|-v\d).*$", "", model_id)
    return next((model for model in BUILT_IN if model.id == undated), None)


def _unknown(name: str) -> Model:
    """Ask nothing of an unknown model that it might reject."""
    return Model(
        name,
        context_window=200_000,
        max_output_tokens=16_000,
        efforts=(),
        thinking="none",
        must_read_to_edit=True,
    )
