"""A composer with no screen, for tables of keys."""

from types import SimpleNamespace

from roost.app.client.composing.composer import HANDLERS, Composer
from roost.app.client.preferences import Preferences
from roost.app.config.launch import Flags, Launch
from roost.keymaps.actions import BINDINGS


class Keyboard:
    has_focus = True

    def __init__(self, folder, session="", env=(), **settings):
        env = {"HOME": str(folder.parent), **dict(env)}
        launch = Launch.of(folder, env, Flags(settings=settings), interactive=True)
        front_end = SimpleNamespace(preferences=Preferences(launch))
        self.composer = Composer(launch, front_end, "test", "", session)
        self.composer.view = self
        self.sent, self.passed_on = [], []
        self.submit, self.perform = self.sent.append, self.passed_on.append
        self.show_draft = self.flash = lambda *_: None
        self.composer.open()

    def keys(self, keys):
        """Text, with named keys in angle brackets: `one<ctrl+a>x`."""
        for index, part in enumerate(keys.replace(">", "<").split("<")):
            if index % 2:
                actions = BINDINGS.match(self.composer.key_contexts, (part,)).actions
                any(name in HANDLERS and self.composer.perform(name) for name in actions)
            else:
                for character in part:
                    self.composer.type(character)
        return self

    @property
    def shown(self):
        """The draft, with a bar for the cursor."""
        draft = self.composer.draft
        marked = draft.text[: draft.cursor] + "|" + draft.text[draft.cursor :]
        return self.composer.attachments.shown(marked)
