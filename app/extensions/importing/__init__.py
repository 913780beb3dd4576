"""Copying other agents' configuration into Roost's own folders. Nothing is ever overwritten."""

from collections.abc import Collection, Iterator
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.project import checkout_of
from roost.app.config.trust import Trust, trust_of
from roost.app.extensions.importing import codex, gemini
from roost.app.extensions.importing.offers import Offer, Site
from roost.app.extensions.sources import UNTRUSTED

AGENTS = {"codex": codex.offers, "gemini": gemini.offers}


def find_offers(launch: Launch, agent: str = "") -> list[Offer]:
    if agent and agent not in AGENTS:
        raise RoostError(f"Roost imports from {' and '.join(AGENTS)}, not from {agent!r}.")
    found, taken = list(_offers(launch, agent)), dict[str, Offer]()
    for offer in (offer for offer in found if not offer.obstacle):
        if (first := taken.setdefault(offer.target, offer)) is not offer:
            offer.obstacle = f"{first.origin} has one of the same name"
    return found


def bring(launch: Launch, agent: str, chosen: Collection[str]) -> tuple[list[str], list[str]]:
    """What was done, and what failed. One that fails costs only itself."""
    done, failed = [], []
    for offer in find_offers(launch, agent):
        if offer.id in chosen and not offer.obstacle:
            try:
                offer.bring()
                done.append(f"Imported {offer.label}")
            except (RoostError, OSError) as error:
                failed.append(f"Did not import {offer.what}: {error}")
    return done, failed


def _offers(launch: Launch, agent: str) -> Iterator[Offer]:
    directory, is_trusted = Path(launch.directory), trust_of(launch) is Trust.FULL
    project = checkout_of(directory) or directory
    for name, offers in AGENTS.items():
        if agent not in ("", name):
            continue
        yield from offers(Site(launch, launch.paths.home, is_project=False))
        if project != launch.paths.home:
            for offer in offers(Site(launch, project, is_project=True)):
                offer.obstacle = offer.obstacle if is_trusted else UNTRUSTED
                yield offer
