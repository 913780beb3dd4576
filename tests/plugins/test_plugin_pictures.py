"""Pictures of /plugin. `make snapshots` accepts changes; look at them first."""

from tests.plugins.conftest import stock
from tests.test_snapshots import LOOKS, picture  # noqa: F401


@LOOKS
def test_plugin_list(picture, plugin, shop):  # noqa: F811
    stock(
        shop,
        deploy={"version": "2.1.0", "description": "Ship to staging", "lspServers": {"yaml": {}}},
        review={"version": "1.0.0", "defaultEnabled": False},
    )
    plugin("marketplace", "add", shop.path)
    plugin("install", "deploy")
    plugin("install", "review")

    async def story(me):
        await me.ready()
        await me.ask("/plugin")
        await me.see("Ship to staging", "deploy:hello")

    assert picture(story)
