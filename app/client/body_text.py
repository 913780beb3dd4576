"""A dialog's body as plain text, for the shell."""

from roost.app.protocol.dialogs import Body, Diff, Prose, Table


def body_text(body: Body) -> str:
    match body:
        case Prose(is_picture=True):
            return ""
        case Diff():
            return "\n".join(line for hunk in body.hunks for line in hunk.lines)
        case Table():
            rows = (f"{term}: {meaning.strip(' ')}" for term, meaning in body.rows)
            return "\n".join(filter(None, (body.title, *rows)))
    return body.text
