"""A change to a large file."""

from roost.app.tools.drafting import Draft, Drafter


def run(drafter: Drafter) -> Draft:
    return drafter.draft()
