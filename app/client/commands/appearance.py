from roost.app.client.commands.registry import choose, command
from roost.app.client.session import SessionClient
from roost.app.config.files import editing_object
from roost.themes.palettes import PALETTES


@command("/theme")
async def theme(session: SessionClient, name: str = "") -> None:
    """Switch between dark and light, and remember it"""
    if chosen := await choose(session, "Theme", tuple(PALETTES), name, session.front_end.theme):
        session.front_end.use_theme(chosen)
        with editing_object(session.launch.paths.settings) as settings:
            settings["theme"] = chosen
