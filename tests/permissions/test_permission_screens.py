from tests.kit import call, reply, say, use
from tests.kit.classifier import block, classifier_will
from tests.test_snapshots import LOOKS, picture  # noqa: F401

PLAN = """# Fix the flaky login

1. In `auth/session.py`, compare with `>=`.
2. Add a test for the expiry second.
"""


def costing_the_same(*steps):
    for step in steps:
        step.usage = {"input_tokens": 21_000}
    return steps


@LOOKS
def test_recently_blocked(picture, model):  # noqa: F811
    reasons = ("[Discarding Work] Three files are not committed.", "[Force Push]")
    classifier_will(model, *costing_the_same(*(say(block(reason)) for reason in reasons)))
    calls = (
        use("Bash", command="git reset --hard HEAD~1", description="Tidy the branch"),
        use("Bash", command="git push --force origin main", description="Publish the fix"),
    )
    model.will(*costing_the_same(reply(*calls), say("Both steps were blocked.")))

    async def story(me):
        await me.see("Both steps were blocked.")
        await me.idle()
        await me.ask("/permissions")
        await me.see("Publish the fix")
        await me.press("r", "down", "enter")
        await me.see("Only rows marked retry", "git reset")

    assert picture(story, "ship the fix", "--permission-mode", "auto")


@LOOKS
def test_plan_approval(picture, model):  # noqa: F811
    model.will(*costing_the_same(call("ExitPlanMode", plan=PLAN)))
    assert picture(lambda me: me.be_asked("Go ahead"), "fix the login", "--permission-mode", "plan")
