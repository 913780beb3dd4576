"""Adding, refreshing and removing marketplaces."""

import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.files import editing_object, make_private_folder, read_object
from roost.app.config.launch import Launch, Scope
from roost.app.config.plugins.locks import require_allowed
from roost.app.config.plugins.manifest import Json
from roost.app.config.plugins.plugin import INLINE, SKILLS_DIR, stays_inside
from roost.app.config.plugins.stores import LISTING, SEED, Marketplace
from roost.app.extensions.plugins import fetching
from roost.app.extensions.plugins.shop import Shop, about
from roost.app.protocol.text import counted


def source_named(text: str, launch: Launch) -> Json:
    """What the user typed: a path, `owner/repository`, a git address or a list's address."""
    path = launch.paths.expand(text, Path(launch.directory))
    is_path = text.startswith((".", "/", "~"))
    if is_path or (path / LISTING).exists():
        return {"source": "file" if path.is_file() else "directory", "path": str(path.resolve())}
    address, _, ref = text.partition("#")
    if fetching.SHORTHAND.fullmatch(repo := address.partition("@")[0]):
        ref = ref or address.partition("@")[2]
        return {"source": "github", "repo": repo} | ({"ref": ref} if ref else {})
    if re.match(r"https?://[^?]*\.json(\?|$)", address):
        return {"source": "url", "url": address}
    if re.match(r"(https|ssh|file)://|[\w.-]+@[\w.-]+:", address):
        return {"source": "git", "url": address} | ({"ref": ref} if ref else {})
    raise RoostError(
        f"{text!r} is not a ./folder, an owner/repository, or an https or ssh address."
    )


def address_of(source: Json) -> str:
    """Without any password."""
    address = str(source.get("repo") or source.get("url") or source.get("path") or "settings")
    address = re.sub(r"(?<=://)[^/]*@", "", address)
    return f"{address}#{source['ref']}" if "ref" in source else address


def add(shop: Shop, text: str, scope: Scope = "user") -> None:
    source = source_named(text, shop.launch)
    shop.project_of(scope)
    market = _register(shop, source)
    if scope != "user":
        with shop.setting("extraKnownMarketplaces", scope) as declared:
            declared[market.name] = {"source": source}
    shop.said.append(f"Added {market.name}, with {counted(len(market.entries), 'plugin')}.")


def update(shop: Shop, name: str = "") -> None:
    """One that cannot be fetched keeps its last copy, and does not hold up the others."""
    known, failures = shop.survey().marketplaces.values(), []
    for market in [shop.marketplace(name)] if name else [m for m in known if m.keeper != SEED]:
        try:
            count = counted(len(refreshed(shop, market).entries), "plugin")
            shop.said.append(f"Updated {market.name}, with {count}.")
        except RoostError as error:
            failures.append(str(error))
    if failures:
        raise RoostError("\n".join(failures))
    if not shop.said:
        shop.said.append("There are no marketplaces to update.")


def refreshed(shop: Shop, market: Marketplace) -> Marketplace:
    """Claude Code's copy stays as it is: Roost fetches its own."""
    if market.keeper == SEED:
        raise RoostError(f"{market.name} is in the seed directory, which is read-only.")
    if market.source.get("source") in ("directory", "file", "settings"):
        return market
    return _register(shop, market.source, market.name)


def forget(shop: Shop, market: Marketplace) -> None:
    with editing_object(shop.store.marketplaces_file) as known:
        known.pop(market.name, None)
    shutil.rmtree(shop.store.folder / "marketplaces" / market.name, ignore_errors=True)
    for scope in ("project", "local"):
        name = "settings.json" if scope == "project" else "settings.local.json"
        path = Path(shop.launch.directory, ".roost", name)
        if market.name in read_object(path).get("extraKnownMarketplaces", ()):
            with editing_object(path) as content:
                del content["extraKnownMarketplaces"][market.name]


def _register(shop: Shop, source: Json, name: str = "") -> Marketplace:
    require_allowed(address_of(source), source, shop.settings.values)
    with shop.scratch() as scratch, about(name or address_of(source)):
        market = Marketplace(name, source, _fetch(shop, source, scratch / "new"))
        market = replace(market, name=name or market.listing.name)
        _ = market.listing
        earlier = shop.survey().marketplaces.get(market.name)
        if market.name in (INLINE, SKILLS_DIR):
            raise RoostError(f"The name {market.name} is reserved.")
        if earlier and earlier.source != source:
            where = address_of(earlier.source)
            raise RoostError(f"There is already a marketplace {market.name}, from {where}.")
        if market.location == scratch / "new":
            home = make_private_folder(shop.store.folder / "marketplaces") / market.name
            if home.exists():
                home.rename(scratch / "old")
            market = replace(market, location=(scratch / "new").rename(home))
    with editing_object(shop.store.marketplaces_file) as known:
        known[market.name] = {
            "source": source,
            "installLocation": str(market.location),
            "lastUpdated": datetime.now(UTC).isoformat(timespec="seconds"),
        }
    return market


def _fetch(shop: Shop, source: Json, into: Path) -> Path:
    kind, env = source.get("source"), shop.settings.env
    if kind in ("directory", "file"):
        return Path(source["path"])
    if kind == "url":
        (into / LISTING).parent.mkdir(parents=True)
        fetching.download(str(source.get("url")), into / LISTING, env, source.get("headers"))
    elif kind in ("github", "git") and stays_inside(str(source.get("path"))):
        address = source.get("repo" if kind == "github" else "url")
        fetching.clone(str(address), into, env, str(source.get("ref") or ""))
    else:
        raise RoostError(f"Roost cannot fetch a marketplace whose source is {kind!r}.")
    return into
