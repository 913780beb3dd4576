from roost.app.client.asking import choose
from roost.app.client.commands.registry import command
from roost.app.client.session import SessionClient
from roost.app.config.env import switch

_STYLES = {"default": "line mode, in the terminal's scrollback", "fullscreen": "the desktop"}
_VARIABLE = "CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN"


@command("/tui")
async def tui(session: SessionClient, style: str = "") -> None:
    """Choose plain lines (default) or the desktop (fullscreen) for the next start"""
    preferences = session.front_end.preferences
    if preferences.has_screen_reader:
        session.note("info", "Screen-reader mode always uses plain lines, so nothing was saved.")
        return
    current = preferences.settings.values.tui
    if chosen := await choose(session.front_end, "Front end", tuple(_STYLES), style, current):
        overruled = preferences.save("tui", chosen)
        if chosen == "fullscreen" and switch(preferences.settings.env, _VARIABLE):
            overruled += f" But {_VARIABLE} keeps it in line mode."
        advice = "`roost -c` brings this conversation along."
        session.note(
            "info", f"From its next start Roost uses {_STYLES[chosen]}. {advice}{overruled}"
        )
