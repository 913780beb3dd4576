"""Choosing from the menu, and the other jobs of Tab."""

from itertools import islice

from roost.app.client.composing.completion import Item, Offer
from roost.app.client.composing.composer import Composer, action

_MOST_COMMANDS = 15
_MOST_ENTRIES_READ = 5_000


@action("autocomplete:next")
def next_item(composer: Composer) -> None:
    composer.menu.step(1)


@action("autocomplete:previous")
def previous_item(composer: Composer) -> None:
    composer.menu.step(-1)


@action("autocomplete:dismiss")
def dismiss(composer: Composer) -> None:
    composer.menu.close()
    if vim := composer.vim:
        vim.escape()


@action("autocomplete:accept")
def accept(composer: Composer) -> None:
    menu, draft = composer.menu, composer.draft
    if menu.is_waiting:
        menu.then = lambda: composer.perform("autocomplete:accept")
    elif menu.items:
        item = menu.chosen or menu.items[0]
        is_space_next = draft.text.startswith(" ", draft.cursor) and item.text.endswith(" ")
        draft.replace(menu.start, draft.cursor + is_space_next, item.text)
        menu.close()


@action("chat:complete")
def complete(composer: Composer) -> bool:
    draft = composer.draft
    if composer.menu.is_waiting:
        accept(composer)
    elif not draft.text:
        composer.insert(composer.suggestion)
    elif not _open_paste(composer) and draft.is_shell:
        _complete_command(composer)
    return bool(draft.text)


def _open_paste(composer: Composer) -> bool:
    draft = composer.draft
    for at in (max(draft.cursor - 1, 0), draft.cursor):
        if text := composer.attachments.pasted_text(draft.text[at : at + 1]):
            draft.replace(at, at + 1, text)
            return True
    return False


def _complete_command(composer: Composer) -> None:
    draft = composer.draft
    typed = draft.text[: draft.cursor]
    earlier = dict.fromkeys(
        entry.prompt
        for entry in islice(composer.history.recent(), _MOST_ENTRIES_READ)
        if entry.prompt.startswith(typed) and entry.prompt != typed and not entry.attachments
    )
    items = [Item(command, command[1:]) for command in islice(earlier, _MOST_COMMANDS)]
    composer.menu.ask([lambda _: Offer(0, items)], typed, 0)
    if len(items) == 1:
        accept(composer)
