"""Enter and Esc."""

import time

from roost.app.client.composing.actions.completing import accept
from roost.app.client.composing.composer import Composer, action
from roost.keymaps.actions import key_for

_DOUBLE_PRESS_SECONDS = 0.8


@action("chat:submit")
def submit(composer: Composer) -> None:
    if composer.dictation.send_when_done():
        return
    draft, menu = composer.draft, composer.menu
    item = None if menu.is_waiting else menu.chosen
    if item and item.text.rstrip() != draft.text[menu.start : draft.cursor]:
        accept(composer)
        if not item.is_whole:
            return
        draft.splice(0, len(draft.text), draft.text.rstrip(" "))
    if draft.text.endswith("\\", 0, draft.cursor):
        draft.replace(draft.cursor - 1, draft.cursor, "\n")
    elif draft.text[draft.floor :].strip() and (text := _text_to_send(composer)):
        composer.last_action = "chat:submit"
        _retire_draft(composer)
        if vim := composer.vim:
            vim.start_over()
        composer.send(text)


def _text_to_send(composer: Composer) -> str:
    """Empty if the draft has to stay."""
    draft, attachments = composer.draft, composer.attachments
    text = attachments.expanded(draft.text)
    if expired := ", ".join(attachments.expired(draft.text)):
        if draft.text.startswith(("!", "/")) or not text.strip():
            composer.warn(f"Not sent: {expired} is no longer stored.")
            return ""
        composer.warn(f"Sent without {expired}, which is no longer stored.")
    # Only what the user can see may start a command.
    is_hidden_command = text.startswith(("!", "/")) and text[0] != draft.text[0]
    return (" " if is_hidden_command else "") + text


def _retire_draft(composer: Composer) -> None:
    """Move it to the history. A draft that it had displaced takes its place."""
    draft = composer.draft
    composer.history.add(composer.attachments.written(draft.text))
    draft.rewrite(composer.parked)
    composer.walk = None
    composer.menu.close()


@action("chat:cancel")
def cancel(composer: Composer) -> bool:
    draft, vim = composer.draft, composer.vim
    is_second = time.monotonic() - composer.escaped_at < _DOUBLE_PRESS_SECONDS
    composer.escaped_at = 0
    if vim and vim.escape():
        return True
    if draft.text == "!":
        draft.replace(0, 1)
    elif composer.is_busy:
        return False
    elif not is_second:
        composer.escaped_at = time.monotonic()
        if draft.text:
            composer.view.flash(f"Press {key_for('chat:cancel')} again to clear the prompt.")
        return False
    elif draft.text:
        _retire_draft(composer)
        composer.view.flash(f"Cleared. {key_for('history:previous')} brings it back.")
    else:
        return composer.run_command("/rewind")
    return True
