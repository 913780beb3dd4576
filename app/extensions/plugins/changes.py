"""Each change that `roost plugin` and /plugin can make."""

from roost.app.config.errors import RoostError
from roost.app.extensions.plugins import installing, marketplaces, removing, switching
from roost.app.extensions.plugins.shop import Shop
from roost.app.protocol.topics.plugins import Change


def apply(shop: Shop, change: Change) -> None:
    name, scope = change.subject, change.scope
    if shop.launch.is_safe_mode or shop.launch.is_bare:
        raise RoostError("Plugins cannot be changed in safe mode or bare mode, which hide them.")
    with shop.open():
        match change.verb:
            case "install":
                installing.install(shop, name, scope or "user", change.options)
            case "update":
                installing.update(shop, name, scope)
            case "uninstall":
                removing.uninstall(shop, name, scope, erases_data=change.erases_data)
            case "prune":
                removing.prune(shop)
            case "enable":
                switching.enable(shop, name, scope)
            case "disable":
                switching.disable(shop, name, scope)
            case "configure":
                switching.configure(shop, name, change.options)
            case "marketplace add":
                marketplaces.add(shop, name, scope or "user")
            case "marketplace update":
                marketplaces.update(shop, name)
            case "marketplace remove":
                removing.remove_marketplace(shop, name)
