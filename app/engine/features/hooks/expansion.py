"""The hook that may stop a `/name` prompt from being expanded."""

from roost.app.config.errors import RoostError
from roost.app.engine.session import Session


async def allow_expansion(
    session: Session, kind: str, name: str, arguments: str, source: str, prompt: str
) -> None:
    outcome = await session.hooks.fire(
        "UserPromptExpansion",
        expansion_type=kind,
        command_name=name,
        command_args=arguments,
        command_source=source,
        prompt=prompt,
    )
    if refusal := outcome.block or outcome.stop:
        raise RoostError(f"A hook stopped /{name}: {refusal}")
    session.hooks.pass_on(outcome)
