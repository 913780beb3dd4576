"""One session's way to the model: credentials, models, and requests that retry in plain sight."""

import asyncio
import importlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import msgspec

from roost.app.config.clouds import cloud_of
from roost.app.config.credentials import ANTHROPIC_URL, SAVED, Endpoint, find_endpoint
from roost.app.config.env import switch
from roost.app.config.imports import long_lived_objects
from roost.app.config.launch import Launch
from roost.app.config.schema import ModelFacts, Price
from roost.app.config.settings import Settings
from roost.app.model import rate_gate
from roost.app.model.access import Access
from roost.app.model.catalogue import Catalogue
from roost.app.model.failures import Kind, ModelError
from roost.app.model.lazy_sdk import import_lazily
from roost.app.model.receive import Observer, receive
from roost.app.model.request import Prompt, encode_request
from roost.app.model.retry import Retries
from roost.app.model.route import Route, custom_headers
from roost.app.model.stream import Reply, ReplyReader
from roost.app.model.table import Model, ModelTable, built_in

_LARGEST_REQUEST_MB = {"bedrock": 20, "mantle": 20, "vertex": 30}
_OLD_API_VERSION = "2023-06-01"
_TASK_BUDGET_BETA = "task-budgets-2026-03-13"
_DISCOVERY = "CLAUDE_CODE_ENABLE_GATEWAY_MODEL_DISCOVERY"
_FAST_BETA = "fast-mode-2026-02-01"
# Not the shared threads, where a request would wait behind the disk.
_encoders = ThreadPoolExecutor(2, thread_name_prefix="encode")


@cache
def load_sdk() -> Future[None]:
    """Import the SDK on a thread, so that the worker serves meanwhile."""

    def load() -> None:
        import_lazily()
        with long_lived_objects():
            importlib.import_module("roost.app.model.sdk")

    return ThreadPoolExecutor(1).submit(load)


class ModelClient:
    def __init__(self, launch: Launch, settings: Callable[[], Settings]) -> None:
        self._launch = launch
        self._settings = settings
        self._access = Access(launch.directory)
        self._route: Route | None = None
        self._old_version = False
        self._fast_refused = False
        self.refresh()

    def refresh(self) -> None:
        """Pick up a new login or changed settings."""
        settings = self._settings()
        self.endpoint: Endpoint = find_endpoint(settings, self._launch.paths)
        self._catalogue = Catalogue(self._launch.paths, self.endpoint.url)
        overrides = dict(settings.values.models)
        if (local := self.endpoint.local) and local.model and (window := local.context_window):
            facts = ModelFacts(window, min(window // 4, 16_000), Price(0, 0, 0))
            overrides.setdefault(local.model, facts)
        self._table = ModelTable(settings.env, self._catalogue.models(), overrides)

    @property
    def secret(self) -> str | None:
        return self.endpoint.secret or self._access.secret

    def resolve(self, name: str) -> Model:
        return self._table.resolve(name)

    def is_retired(self, model_id: str) -> bool:
        """Whether the API's list lacks a model of Anthropic's. Without a list, none is."""
        listed = {built_in(model.id) for model in self._catalogue.models()}
        return bool(listed) and (known := built_in(model_id)) is not None and known not in listed

    def default_model(self) -> str:
        settings, local = self._settings(), self.endpoint.local
        named = settings.env.get("ANTHROPIC_MODEL") or (local and local.model)
        named = named or settings.values.model
        is_bound = named or settings.values.enforce_available_models
        if is_bound and not self.is_available(named or "opus"):
            return next(iter(settings.values.available_models or ()), "opus")
        return named or "opus"

    def is_available(self, name: str) -> bool:
        """An alias in `availableModels` stands for its whole line."""
        listed, model = self._settings().values.available_models, self.resolve(name)
        return listed is None or any(
            entry == model.line or self.resolve(entry).id == model.id for entry in listed
        )

    def extra_models(self) -> list[str]:
        """To offer besides the aliases."""
        settings = self._settings()
        names = [*settings.values.models, settings.env.get("ANTHROPIC_CUSTOM_MODEL_OPTION", "")]
        if switch(settings.env, _DISCOVERY):
            found = (model.id for model in self._catalogue.models())
            names += (name for name in found if "claude" in name or "anthropic" in name)
        return list(filter(None, names))

    def small_model(self, otherwise: Model) -> Model:
        """For side requests. Only Anthropic's own API is sure to have Haiku."""
        pinned = "ANTHROPIC_DEFAULT_HAIKU_MODEL" in self._settings().env
        return self.resolve("haiku") if pinned or self.endpoint.url == ANTHROPIC_URL else otherwise

    async def update_catalogue(self) -> None:
        discover = switch(self._settings().env, _DISCOVERY)
        has_list = self.endpoint.url == ANTHROPIC_URL or (discover and not self.endpoint.cloud)
        if has_list and self._catalogue.is_stale:
            # The built-in table serves meanwhile, and a real request reports any real fault.
            with suppress(ModelError, OSError):
                route = await self._connect()
                from roost.app.model.sdk import list_models

                models = await list_models(route, self._headers(fast=False))
                await asyncio.to_thread(self._catalogue.store, models)

    async def complete(self, prompt: Prompt, model: Model, observer: Observer) -> Reply:
        settings = self._settings()
        retries = Retries(settings.env, outwaits_rate_limit=self._launch.interactive)
        mended = set[Kind]()
        named = self._launch.flags.fallback_model or settings.values.fallback_model
        fallbacks = [named] if isinstance(named, str) else list(named)
        fallbacks = list(filter(self.is_available, fallbacks))
        while True:
            reader = ReplyReader(model, observer.streamed, observer.calling)
            observer.began(reader)
            try:
                await rate_gate.wait_for_turn(await self._limit_on(prompt, model), observer)
                await self._stream(prompt, model, reader, observer)
                return reader.reply()
            except ModelError as failure:
                error = failure
            observer.failed(error)
            if (so_far := reader.reply()).content and not prompt.is_aside:
                return replace(so_far, problem=str(error))
            observer.discarded(so_far)
            if error.kind not in mended and self._mend(error.kind):
                mended.add(error.kind)
            elif error.kind is Kind.OVERLOADED and fallbacks:
                busy, model = model, self.resolve(fallbacks.pop(0))
                observer.warned(f"{busy.id} is overloaded, so {model.id} takes this request.")
            elif (delay := retries.delay_after(error)) is not None:
                observer.waiting(
                    f"{str(error).rstrip('.')}. Trying again in {delay:.1f} s ({retries})."
                )
                observer.retrying(retries, delay, error)
                if error.kind is Kind.RATE_LIMITED:
                    rate_gate.hold(await self._limit_on(prompt, model), delay, str(error))
                else:
                    await observer.back_off(delay)
            else:
                observer.gave_up(error)
                raise self._with_advice(error)

    async def _limit_on(self, prompt: Prompt, model: Model) -> rate_gate.Limit:
        route = await self._connect(model.id)
        return rate_gate.Limit(route.url, route.secret, model.id, prompt.fast)

    def _mend(self, kind: Kind) -> bool:
        """Change what the server objected to, if that is ours to change."""
        if kind is Kind.UNAUTHORIZED and self._access.secret:
            self._access.expire()
        elif kind is Kind.VERSION_REFUSED:
            self._old_version = True
        elif kind is Kind.SPEED_REFUSED:
            self._fast_refused = True
        else:
            return False
        return True

    def _with_advice(self, error: ModelError) -> ModelError:
        source = self.endpoint.source
        if error.kind is Kind.UNAUTHORIZED:
            fix = (
                "Run /login to replace it."
                if source == SAVED
                else "Correct it and start Roost again."
            )
            advice = f"The server refused {source}. {fix}"
        elif error.status == 404:
            advice = "Check the server's URL and the model's name (/model or --model)."
        else:
            return error
        return ModelError(error.kind, f"{error}\n{advice}", error.status)

    async def _connect(self, model_id: str = "") -> Route:
        env = self._settings().env
        cloud = self.endpoint.cloud and cloud_of(env, model_id)
        route = await self._access.route(self.endpoint, cloud, env)
        if route != self._route:
            await asyncio.shield(asyncio.wrap_future(load_sdk()))
            from roost.app.model.sdk import client_for

            await asyncio.to_thread(client_for, route)
            self._route = route
        return route

    def _headers(self, *, fast: bool) -> dict[str, str]:
        env = self._settings().env
        headers = {"anthropic-version": _OLD_API_VERSION} if self._old_version else {}
        betas = [*env.get("ANTHROPIC_BETAS", "").split(","), *self._launch.flags.betas]
        if self._launch.flags.task_budget:
            betas.append(_TASK_BUDGET_BETA)
        betas = [beta.strip() for beta in (*betas, _FAST_BETA if fast else "") if beta.strip()]
        if betas and not switch(env, "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"):
            headers["anthropic-beta"] = ",".join(dict.fromkeys(betas))
        cloud, tier = self.endpoint.cloud, env.get("ANTHROPIC_BEDROCK_SERVICE_TIER")
        if tier and cloud and cloud.provider == "bedrock":
            headers["x-amzn-bedrock-service-tier"] = tier
        return headers | custom_headers(env)

    async def _stream(
        self, prompt: Prompt, model: Model, reader: ReplyReader, observer: Observer
    ) -> None:
        settings = self._settings()
        fast = prompt.fast and not self._fast_refused
        route = await self._connect(model.id)
        cloud = route.cloud
        name = settings.values.model_overrides.get(model.id)
        name = name or (cloud.model_id(model.id) if cloud else model.id)
        sent = msgspec.structs.replace(model, id=name)
        encode = partial(encode_request, prompt, sent, settings.env, fast=fast)
        body = await asyncio.get_running_loop().run_in_executor(_encoders, encode)
        observer.sending(model.id, body.data)
        most = _LARGEST_REQUEST_MB.get(cloud.provider if cloud else "", 32)
        if len(body.data) > most * 1e6:
            raise ModelError(Kind.TOO_LONG, f"The request is over the API's limit of {most} MB.")
        from roost.app.model.sdk import stream

        await receive(stream(route, body, self._headers(fast=fast)), reader, observer)
