from tests.kit.story import Story


class Lister(Story):
    """A user who has the list open."""

    @property
    def view(self):
        return self.app.main.view

    @property
    def slot(self):
        return self.app.main.deck.slot

    async def in_list(self):
        await self.until(lambda: self.app.main and self.slot == "list" and self.app.focused)

    async def in_session(self, name):
        def is_there():
            row = self.app.session and self.view.roster.row_of(self.app.session.id)
            return self.slot != "list" and row and row.label == name and row.client_pid

        await self.until(is_there)

    async def select(self, name):
        await self.until(
            lambda: name in [getattr(e, "label", "") for e in self.view.listing.entries]
        )
        while not (self.view.listing.row and self.view.listing.row.label == name):
            labels = [getattr(entry, "label", "") for entry in self.view.listing.entries]
            await self.press("down" if labels.index(name) > self.view.listing.place else "up")

    async def row_is(self, name, **fields):
        def matches():
            rows = (row for row in self.view.roster.rows.values() if row.label == name)
            return next((r for r in rows if all(getattr(r, k) == fields[k] for k in fields)), None)

        return await self.until(matches)
