import json

from tests.kit import say
from tests.test_snapshots import LOOKS, picture  # noqa: F401  (a fixture)


@LOOKS
def test_completion(picture, model, repo):  # noqa: F811
    for name in ("auth/session.py", "tests/test_session.py", "docs/sessions.md"):
        repo.write(name, "pass\n")
    model.will(say("It holds one statement."))

    async def story(me):
        await me.ask("what is in @auth/session.py ?")
        await me.see("It holds one statement.")
        await me.idle()
        await me.type("this log ")
        me.prompt.composer.insert(me.prompt.composer.attachments.add_text("line\n" * 120))
        await me.type(" comes from @sess")
        await me.see("tests/test_session.py")

    assert picture(story)


@LOOKS
def test_history_search(picture, home):  # noqa: F811
    prompts = ["fix the login test", "!pytest tests/auth", "add a test\nfor expiry", "commit"]
    lines = (f'{{"prompt": {json.dumps(text)}, "time": 0, "project": "/"}}\n' for text in prompts)
    home.write(".roost/history.jsonl", "".join(lines))

    async def story(me):
        await me.ready()
        await me.press("ctrl+r")
        await me.type("test")
        await me.see("3 matches")

    assert picture(story)
