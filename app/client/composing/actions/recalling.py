"""Bringing text back: from the history, the queue or the stash."""

from functools import partial

from roost.app.client.composing.composer import Composer, action
from roost.app.client.composing.history import Walk
from roost.app.client.composing.search import Search
from roost.keymaps.actions import key_for

_VERTICAL = ("history:previous", "history:next", "editing:selectUp", "editing:selectDown")


def _move_by_row(direction: int, composer: Composer, *, selecting: bool = False) -> bool:
    draft, rows = composer.field, composer.rows
    row = rows.at(draft.cursor)
    if composer.last_action not in _VERTICAL:
        composer.column = row.column_of(draft.cursor)
    if target := rows.next_to(row, direction):
        draft.move(target.at_column(composer.column), selecting=selecting)
    return bool(target)


def _step(direction: int, composer: Composer) -> None:
    if _move_by_row(direction, composer) or (direction < 0 and composer.take_back()):
        return
    draft = composer.draft
    if not composer.walk:
        composer.walk = Walk(map(composer.attachments.restored, composer.history.recent()))
    if (text := composer.walk.step(draft.text, direction)) is not None:
        draft.rewrite(text)
        # Another press of Up should reach the next prompt, and not climb through this one.
        if direction < 0 and composer.rows.at(draft.cursor).start > draft.floor:
            draft.move(0)


action("history:previous")(partial(_step, -1))
action("history:next")(partial(_step, 1))
action("editing:selectUp")(partial(_move_by_row, -1, selecting=True))
action("editing:selectDown")(partial(_move_by_row, 1, selecting=True))


@action("history:search")
def search(composer: Composer) -> None:
    # Vim's redo. `/` searches there.
    if composer.vim_mode == "NORMAL":
        composer.draft.redo()
    else:
        open_search(composer)


@action("historySearch:open")
def open_search(composer: Composer) -> None:
    composer.menu.close()
    composer.search = Search(composer.history, composer.view.show_draft)


@action("historySearch:next")
def older_match(composer: Composer) -> None:
    if composer.search:
        composer.search.step(1)


@action("historySearch:previous")
def newer_match(composer: Composer) -> None:
    if composer.search:
        composer.search.step(-1)


@action("historySearch:cycleScope")
def cycle_scope(composer: Composer) -> None:
    if composer.search:
        composer.search.cycle_scope()


@action("historySearch:cancel")
def cancel_search(composer: Composer) -> None:
    composer.end_search()


@action("historySearch:accept")
def accept_match(composer: Composer) -> None:
    """The draft that it displaces is one Down away."""
    chosen = composer.search.chosen if composer.search else None
    composer.end_search()
    if chosen:
        draft, text = composer.draft, composer.attachments.restored(chosen)
        parked = composer.parked
        composer.walk = Walk(iter([text]))
        composer.walk.step(parked or draft.text, -1)
        draft.rewrite(text)


@action("historySearch:execute")
def send_match(composer: Composer) -> None:
    if composer.search and composer.search.chosen:
        accept_match(composer)
        composer.perform("chat:submit")


@action("chat:stash")
def stash(composer: Composer) -> None:
    """With both a draft and a stash they change places, so neither is lost."""
    draft = composer.draft
    text, cursor = composer.stashed or ("", 0)
    composer.stashed = (draft.text, draft.cursor) if draft.text else None
    draft.rewrite(text)
    draft.move(cursor)
    if composer.stashed:
        composer.view.flash(f"Stashed. {key_for('chat:stash')} brings it back.")
    elif text:
        composer.view.flash("The stash is back.")
