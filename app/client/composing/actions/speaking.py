from roost.app.client.composing.composer import Composer, action
from roost.app.client.dictating.setup import talk_key


@action("voice:pushToTalk")
def push_to_talk(composer: Composer) -> bool:
    """For a sequence of keys, which cannot be held. `TalkKey` has already seen a single one."""
    if is_taken := composer.dictation.is_on and " " in talk_key():
        composer.dictation.toggle()
    return is_taken
