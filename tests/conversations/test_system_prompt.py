import pytest

from roost.app.cli.arguments import flags_of, parse_arguments
from roost.app.config.errors import RoostError
from roost.app.protocol.topics.conversation import Compact
from tests.kit import say


def system(model):
    return [block["text"] for block in model.last.body["system"]]


def test_files_come_before_inline_text_and_the_boundary_splits_the_cache(talk, model, home):
    (home / "base").write_bytes(
        "Static\r\n__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__\r\nA\r\n".encode("utf-16")
    )
    (home / "more").write_text("C\n")
    files = (
        f"--system-prompt-file={home / 'base'}",
        f"--append-system-prompt-file={home / 'more'}",
    )
    talk("--append-system-prompt", "D", "--system-prompt", "B", *files).ask("go")
    assert system(model) == ["Static", "A\n\nB\n\nC\n\nD"]
    assert ["cache_control" in block for block in model.last.body["system"]] == [True, False]

    with pytest.raises(RoostError, match="nope: No such file"):
        flags_of(parse_arguments(["--system-prompt-file", "nope"]))


def test_a_changed_prompt_waits_for_compaction_unless_snapshots_are_off(talk, roost, model):
    model.will(say("One."), say("Two."))
    roost.run("-p", "go", "--append-system-prompt", "Be brief")
    done = roost.run("-p", "go", "-c", "--append-system-prompt", "Be kind")
    assert "--append-system-prompt is not in effect yet" in done.stderr
    assert system(model)[-1].endswith("Be brief")

    me = talk("-r", roost.logs[0].stem, "--append-system-prompt", "Be kind")
    model.will(say("Notes"))
    me.do(Compact)
    me.ask("go")
    assert system(model)[-1].endswith("Be kind")
    me.close()

    talk("-c", "--system-prompt", "Be bold", "--system-prompt-snapshot", "off").ask("go")
    assert system(model) == ["Be bold"]
