"""Keys that stand for a command about the model. They leave the draft alone."""

from functools import partial

from roost.app.client.composing.composer import Composer, action


def _run(command: str, composer: Composer) -> bool:
    return composer.run_command(command)


action("chat:modelPicker")(partial(_run, "/model"))
action("chat:thinkingToggle")(partial(_run, "/thinking"))
action("chat:fastMode")(partial(_run, "/fast"))
