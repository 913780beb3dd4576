"""The output style's part in the system prompt."""

import re

from roost.app.engine.feature import Feature
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.session import Session
from roost.app.extensions.styles import Style, chosen_style

_CODING_INSTRUCTIONS = re.compile(r"^# Doing the work\n.*?(?=^# )", re.DOTALL | re.MULTILINE)


class OutputStyle(Feature):
    main_only = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        is_off = session.launch.is_safe_mode
        self._name = None if is_off else session.world.settings.values.output_style

    def core_prompt(self, prompt: str) -> str:
        if (style := self._style()) and not style.fields.keep_coding_instructions:
            return _CODING_INSTRUCTIONS.sub("", prompt)
        return prompt

    def system_prompt(self) -> list[str]:
        style, language = self._style(), self.session.world.settings.values.language
        sections = [f"# Output style: {style.name}\n{style.body}"] if style and style.body else []
        return sections + ([f"Write to the user in this language: {language}"] if language else [])

    def _style(self) -> Style | None:
        styles = self.session.world.feature(Catalogue).shelves.styles
        if not (style := chosen_style(styles, self._name)) and styles.items:
            names = ", ".join(style.name for style in styles.items.values())
            self.session.live.advise(f"There is no output style {self._name!r}. There are {names}.")
        return style
