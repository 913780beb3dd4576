"""The credentials that a session can come across, and keeping them out of what is stored."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from roost.app.config.credentials import CREDENTIAL_VARIABLES, saved_login
from roost.app.config.errors import RoostError
from roost.app.config.files import MIB
from roost.app.config.launch import Launch
from roost.app.config.paths import Paths
from roost.app.config.settings import Settings, SettingsFiles
from roost.app.config.trust import Trust

MASK = "[credential hidden by Roost]"
# Placeholder keys for local servers are ordinary words, and masking those would garble text.
_SHORTEST_KEY = 12
_PLACEHOLDER = re.compile(r"no[-_]key|not[-_](?:needed|required)|placeholder", re.IGNORECASE)
_SECRET_NAME = re.compile(
    r"(?:(?:API|ACCESS|SECRET|PRIVATE)_?KEY|TOKEN|TOKEN_BEDROCK|SECRET|PASSWORD|_PAT)$"
)
_HEADER = re.compile(r"([\w-]+) *[:=] *(?:(?:Bearer|Basic) )?([^\s,]+)")
_SECRET_HEADER = re.compile(r"auth|key|token|secret|pass", re.IGNORECASE)
# Other headers often name the project, and so its folder: `checkout-service-v2-prod`.
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]+|v?\d+[a-z]?)(?:[-_./]|$))+")
# It needs no escaping in JSON, and it is no word, number or path.
_GENERATED = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\w[\w.+/=~:-]{19,}", re.ASCII)


class Secrets:
    def __init__(self, *values: str | None) -> None:
        long = (value for value in values if value and len(value) >= _SHORTEST_KEY)
        real = {value for value in long if not _PLACEHOLDER.search(value)}
        # Longest first, since one may hold another.
        self.values = sorted(real, key=len, reverse=True)

    @classmethod
    def of(cls, settings: Settings, paths: Paths, in_use: str | None = None) -> "Secrets":
        """The model's keys, in use or not, and the tokens in the environment."""
        login = None
        with suppress(RoostError):
            login = saved_login(paths)
        keys = (settings.env.get(name, "").strip() for name in CREDENTIAL_VARIABLES)
        return cls(in_use, login.api_key if login else None, *keys, *_tokens_in(settings.env))

    @classmethod
    def of_launch(cls, launch: Launch) -> "Secrets":
        """For a row with no session loaded, perhaps because its settings cannot be read."""
        settings = Settings(Trust.NONE, env=launch.env)
        with suppress(RoostError):
            settings = SettingsFiles(launch).current()
        return cls.of(settings, launch.paths)

    def are_in(self, text: str) -> bool:
        return any(value in text for value in self.values)

    def mask(self, text: str) -> str:
        for value in self.values:
            text = text.replace(value, MASK)
        return text

    def mask_bytes(self, data: bytes) -> bytes:
        for value in self.values:
            data = data.replace(os.fsencode(value), MASK.encode())
        return data

    def blot_out(self, path: Path) -> None:
        """Overwrite each with stars, so that positions in the file still hold. Blocks."""
        if not (needles := [*map(os.fsencode, self.values)]):
            return
        with suppress(OSError), path.open("r+b", 0) as file:
            for start in range(0, file.seek(0, os.SEEK_END), MIB):
                clean = found = os.pread(file.fileno(), MIB + max(map(len, needles)), start)
                for needle in needles:
                    clean = clean.replace(needle, b"*" * len(needle))
                if clean != found:
                    os.pwrite(file.fileno(), clean, start)


def check_unmasked(command: str, error: type[RoostError] = RoostError) -> None:
    """It would send the mask as a key, or save it over one."""
    if MASK in command:
        raise error(f"Not run: {MASK} would stand in for a real key. Use its $VARIABLE instead.")


def without_keys(settings: Settings, in_use: str = "") -> dict[str, str]:
    """The environment for what the agent runs. `in_use` names the variable that signs requests."""
    hidden = () if settings.values.expose_credential_to_shell else (in_use, *CREDENTIAL_VARIABLES)
    return {name: value for name, value in settings.env.items() if name not in hidden}


def _tokens_in(env: Mapping[str, str]) -> Iterator[str]:
    for name, value in env.items():
        if name.endswith("_HEADERS"):
            yield from filter(_GENERATED.fullmatch, _private_values_in(value))
        elif _SECRET_NAME.search(name) and _GENERATED.fullmatch(value.strip()):
            yield value.strip()


def _private_values_in(headers: str) -> Iterator[str]:
    for name, value in _HEADER.findall(headers):
        if _SECRET_HEADER.search(name) or not _WORDS.fullmatch(value):
            yield value
