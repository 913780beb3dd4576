"""A server's questions for the user. Hooks may answer first, and change the answer last."""

import asyncio
from typing import Any

from roost.app.engine.features.mcp.forms import DECLINE, Form, NotFilled
from roost.app.engine.session import Session
from roost.app.extensions.mcp.browser import is_web_address, open_in_browser
from roost.app.extensions.mcp.host import Json
from roost.app.protocol.dialogs import Choice, Code, Dialog, Prose
from roost.app.protocol.text import excerpt

_LONGEST_MESSAGE = 4_000


class Elicitor:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._one_form_at_a_time = asyncio.Lock()

    async def answer(self, server: str, request: Json) -> Json:
        about = {"mcp_server_name": server, "mode": request.get("mode", "form")}
        asked = {"message": "message", "url": "url", "requested_schema": "requestedSchema"}
        details = {field: request[key] for field, key in asked.items() if key in request}
        if not (answer := await self._by_hook("Elicitation", **about, **details)):
            answer = await self._by_user(server, request)
        return await self._by_hook("ElicitationResult", **about, **answer) or answer

    async def _by_hook(self, event: str, **fields: Any) -> Json | None:
        outcome = await self._session.hooks.fire(event, **fields)
        if not (action := "decline" if outcome.blocks else outcome.last("action")):
            return None
        content = outcome.last("content") or fields.get("content", {})
        return {"action": action} | ({"content": content} if action == "accept" else {})

    async def _by_user(self, server: str, request: Json) -> Json:
        session, title = self._session, f"The MCP server {server} asks"
        if not session.launch.interactive:
            return {"action": "cancel"}
        request = request | {"message": excerpt(request["message"], _LONGEST_MESSAGE)}
        self._notify("elicitation_url_dialog" if "url" in request else "elicitation_dialog", title)
        try:
            async with self._one_form_at_a_time:
                if "url" in request:
                    return await self._visit(title, request["message"], request["url"])
                content = await Form(title, request, session.questions.ask).fill()
            return {"action": "accept", "content": content}
        except NotFilled as refusal:
            return {"action": refusal.action}
        finally:
            self._notify("elicitation_response", f"The MCP server {server} has its answer")
            session.main.live.changed()

    async def _visit(self, title: str, message: str, url: str) -> Json:
        if not is_web_address(url):
            raise NotFilled("decline")
        page = Dialog(title, (Prose(message), Code(url)), (), "cancel")
        await self._insist_on(Choice("open", "Open this page in the browser"), page)
        await open_in_browser(url, self._session.launch)
        await self._insist_on(Choice("done", "I have finished there"), page)
        return {"action": "accept"}

    async def _insist_on(self, choice: Choice, page: Dialog) -> None:
        dialog = Dialog(page.title, page.body, (choice, DECLINE), page.dismissal)
        answer = await self._session.questions.ask(dialog)
        if not answer or answer.choice != choice.id:
            raise NotFilled(answer.choice if answer else "cancel")

    def _notify(self, kind: str, message: str) -> None:
        self._session.hooks.notify("Notification", notification_type=kind, message=message)
