"""Asking for an API key or a local server."""

from urllib.parse import urlsplit

from roost.app.client.destinations import TourWanted
from roost.app.client.front_end import FrontEnd
from roost.app.config.credentials import ANTHROPIC_URL, Login, chosen_url, save_login
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.settings import SettingsFiles
from roost.app.protocol.dialogs import Answer, Choice, Dialog, Field, Prose

_SMALLEST_CONTEXT = 2048
_TOUR = Choice("tour", "Take a two-minute tour first (no key needed)")


async def log_in(
    launch: Launch, front_end: FrontEnd, title: str, *, offers_tour: bool = False
) -> bool:
    """False if the user gave up."""
    url = chosen_url(SettingsFiles(launch).current())
    server = "Anthropic" if url == ANTHROPIC_URL else url
    intro = Prose(
        "Roost needs a model. Use a Claude API key from console.anthropic.com, or a server on "
        "your own machine that speaks the Messages API, such as Ollama or llama-server.\n\n"
        f"A key is kept in {launch.paths.shorten(launch.paths.credentials)}, readable only by "
        f"you, and is sent only to {server}."
    )
    answer, problem = Answer("key"), ""
    while True:
        typed = {"url": "http://localhost:11434" if url == ANTHROPIC_URL else url} | answer.values
        local = (("url", "URL"), ("model", "Model name"), ("context", "Context size"))
        choices = (
            Choice("key", "API key", fields=(Field("key", "Key", secret=True),)),
            Choice(
                "local",
                "Local server",
                fields=tuple(Field(n, label, typed.get(n, "")) for n, label in local),
            ),
            *([_TOUR] if offers_tour else []),
        )
        dialog = Dialog(
            title,
            (intro,),
            choices,
            "cancel",
            problem=problem,
            selected=int(answer.choice == "local"),
        )
        if (answer := await front_end.ask(dialog)).choice == "cancel":
            return False
        if answer.choice == "tour":
            raise TourWanted("Run `roost tour`.")
        values = {name: value.strip() for name, value in answer.values.items()}
        try:
            save_login(
                launch.paths, _key(url, values) if answer.choice == "key" else _local(url, values)
            )
        except (RoostError, OSError, ValueError) as error:
            problem = str(error)
        else:
            return True


def _key(url: str, values: dict[str, str]) -> Login:
    key = values["key"]
    if not key or not key.isascii() or not key.isprintable() or " " in key:
        raise RoostError(
            "That is not a key: it is empty, or holds a space or an unusual character."
        )
    if key.startswith("sk-ant-oat"):
        raise RoostError("That is a subscription token, which only Anthropic's own apps may use.")
    return Login(url, api_key=key)


def _local(chosen: str, values: dict[str, str]) -> Login:
    url = values["url"].rstrip("/").removesuffix("/v1")
    if (parts := urlsplit(url)).scheme not in ("http", "https") or not parts.hostname:
        raise RoostError("The URL must be like http://localhost:11434.")
    if chosen not in (ANTHROPIC_URL, url):
        raise RoostError(f"ANTHROPIC_BASE_URL is set to {chosen}. Use that URL, or unset it.")
    if not values["model"]:
        raise RoostError("Give the model's name, as the server knows it.")
    size = values["context"].lower().replace(",", "")
    digits, unit = size.removesuffix("k"), 1024 if size.endswith("k") else 1
    tokens = int(digits) * unit if digits.isdecimal() else 0
    if tokens < _SMALLEST_CONTEXT:
        raise RoostError(
            f"Give the context size that the server runs with, in tokens: "
            f"{_SMALLEST_CONTEXT} or more, such as 32768 or 32k."
        )
    return Login(url, model=values["model"], context_window=tokens)
