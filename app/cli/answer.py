"""`roost answer`."""

from roost.app.cli.parser import Parser
from roost.app.cli.shell import service
from roost.app.client.agents.peek import numbered_answer, written_answer
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Answer, Dialog
from roost.app.protocol.requests import Respond
from roost.app.protocol.text import printable, readable_name
from roost.app.protocol.topics.fleet import FindRow


def main(arguments: list[str]) -> int:
    parser = Parser("roost answer", description="Answer a question that `roost inbox` lists.")
    parser.add_argument("ticket", type=readable_name, help="as `roost inbox` prints it")
    parser.add_argument(
        "answer", type=readable_name, help="a choice's number, or words, which never approve"
    )
    options = parser.parse_args(arguments)
    status = 1
    for part in options.ticket.split("+"):
        id, dot, question = part.partition(".")
        if not dot:
            raise RoostError(f"{part} is not a ticket. `roost inbox` prints them.")
        row = service().request(FindRow(id))
        if row.question and str(row.question.id) == question:
            answer = _answer(row.question.dialog, options.answer)
            service().request(Respond(row.session, row.question.id, answer))
            print(printable(f"{row.label}: answered."))
            status = 0
        else:
            print(printable(f"{row.label}: that question is no longer waiting."))
    return status


def _answer(dialog: Dialog, text: str) -> Answer:
    numbers = [str(number + 1) for number in range(len(dialog.choices))]
    if text.isdigit() and text not in numbers:
        raise RoostError(f"Choose from 1 to {len(numbers)}.")
    answer = numbered_answer(dialog, int(text)) if text in numbers else written_answer(dialog, text)
    if not answer:
        raise RoostError("That does not answer it. Try a number or words, or `roost attach`.")
    return answer
