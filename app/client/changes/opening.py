from roost.app.client.changes.pickers import ReviewLists
from roost.app.client.changes.review import Review
from roost.app.client.has_panes import HasPanes


async def open_review(review: Review) -> None:
    """In the changes pane, or as lists where there are no panes."""
    if isinstance(review.front_end, HasPanes):
        await review.front_end.show_changes(review.row, only_new=review.only_new)
    else:
        await ReviewLists(review).open()
