import json

from tests.kit import call, say
from tests.kit.extensions import hook, printing
from tests.kit.mcp import browser, flags, text_of

FORM = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "title": "City", "description": "Where you go"},
        "nights": {"type": "integer", "title": "Nights", "maximum": 9},
        "room": {"type": "string", "enum": ["s", "d"], "enumNames": ["Single", "Double"]},
        "extras": {"type": "array", "items": {"type": "string", "enum": ["bath", "view"]}},
    },
    "required": ["city", "nights"],
}
ASK = call("mcp__box__elicit", message="Book a hotel", requestedSchema=FORM)


def answers(model):
    return [json.loads(text_of(result)) for result in model.last.results]


async def test_i_fill_in_a_form_cancel_another_and_visit_a_page(roost, model, home):
    opened = browser(roost, visits=False)
    page = {"mode": "url", "url": "https://example.invalid/pay", "elicitationId": "1"}
    again = call("mcp__box__elicit", message="Book a car", requestedSchema=FORM)
    model.will(ASK, again, call("mcp__box__elicit", message="Pay", **page), say("Booked."))
    async with roost.open(*flags()) as me:
        await me.ask("book")
        await me.be_asked("Book a hotel")
        await me.type("Oslo")
        await me.press("tab")
        await me.type("12\n")
        await me.be_asked("Nights takes at most 9.")
        await me.press("tab", "backspace", "enter")
        await me.answer("Double", "2")
        await me.answer("view", "2", "3")
        await me.answer("Book a car", "escape")
        await me.answer("Open this page", "1")
        await me.until(opened.exists)
        await me.answer("I have finished there", "1")
        await me.see("Booked.")
    content = {"city": "Oslo", "nights": 1, "room": "d", "extras": ["view"]}
    assert answers(model) == [
        {"action": "accept", "content": content},
        {"action": "cancel"},
        {"action": "accept"},
    ]
    assert opened.read_text() == page["url"]


def test_hooks_answer_when_nobody_is_there_and_may_overrule(roost, model, repo):
    def answer(**hooks):
        repo.write(".claude/settings.json", {"hooks": hooks})
        roost.perform(ASK, flags=flags())
        return answers(model)[0]

    filled = {"action": "accept", "content": {"city": "Rome", "nights": 2}}
    fill = [hook(printing("Elicitation", **filled), "box")]
    assert answer() == {"action": "cancel"}
    assert answer(Elicitation=fill) == filled
    veto = [hook("grep -q Rome && exit 2")]
    assert answer(Elicitation=fill, ElicitationResult=veto) == {"action": "decline"}
