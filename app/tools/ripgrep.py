import asyncio
from collections.abc import Mapping

from roost.app.config.child import Flooded, run_child
from roost.app.tools.errors import ToolError
from roost.app.tools.isolated.runner import TIME_LIMIT
from roost.app.tools.search import LONGEST_LINE, MOST_OUTPUT, Found, Search, pieces_of

_ALWAYS = ("--no-config", "--hidden", "--no-messages", "--null", "--crlf")
_LAYOUT = (
    "--with-filename",
    "--no-heading",
    f"--max-columns={LONGEST_LINE}",
    "--max-columns-preview",
)


async def ripgrep(program: str, search: Search, env: Mapping[str, str]) -> Found:
    options = {
        "--files-with-matches": search.mode == "files_with_matches",
        "--count": search.mode == "count",
        "--line-number": search.line_numbers,
        "--ignore-case": search.ignore_case,
        "--only-matching": search.only_matching,
        "--multiline": search.multiline,
        "--multiline-dotall": search.multiline,
        f"--before-context={search.before}": search.before,
        f"--after-context={search.after}": search.after,
        f"--type={search.file_type}": search.file_type,
    }
    arguments = [
        *_LAYOUT,
        *(option for option, is_on in options.items() if is_on),
        *(f"--glob={glob}" for glob in search.globs),
        f"--regexp={search.pattern}",
    ]
    output = await _run(program, arguments, search, env)
    is_cut_short = len(output) >= MOST_OUTPUT
    if not (output and search.globs and search.root.is_dir()):
        return Found(output, is_cut_short)
    # To ripgrep, a glob outranks the ignore files, so `*` would bring back .env and node_modules.
    listing = await _run(program, ["--files"], search, env)
    kept = await asyncio.to_thread(_only_from, listing, output, search)
    return Found(kept, is_cut_short or len(listing) >= MOST_OUTPUT)


def _only_from(listing: bytes, output: bytes, search: Search) -> bytes:
    files = {path[:-1] for path in pieces_of(listing, "files_with_matches")}
    lines = pieces_of(output, search.mode)
    return b"".join(
        line for line in lines if line.rstrip() == b"--" or line.partition(b"\0")[0] in files
    )


async def _run(program: str, arguments: list[str], search: Search, env: Mapping[str, str]) -> bytes:
    command = [program, *_ALWAYS, *arguments, "--glob=!.git/", "--", str(search.root)]
    try:
        code, output, complaint = await run_child(
            command, search.folder, env, seconds=TIME_LIMIT, most_bytes=MOST_OUTPUT
        )
    except Flooded as flood:
        return flood.stdout
    except TimeoutError:
        raise ToolError(f"Stopped after {TIME_LIMIT} s. Search a narrower path.") from None
    if code == 2 and complaint.strip() and not output:
        raise ToolError(complaint.decode(errors="replace").strip())
    return output
