"""Whether a sed or awk program keeps to its input and output."""

import re


def _sed_pattern(delimiter: str) -> str:
    # In brackets a delimiter is not one, so a bracket must close before the next.
    bracket = rf"\[\^?+(?:\[:\w+:\]|[^\]\[\n{delimiter}])++\]"
    return rf"(?:\\.|{bracket}|[^\\\[\n{delimiter}])*+"


_ADDRESS = rf"(?:\d++(?:~\d++)?|\$|\+\d++|/{_sed_pattern('/')}/I?)"
_SUBSTITUTION = "|".join(
    rf"s{d}{_sed_pattern(d)}{d}(?:\\.|[^\\\n{d}])*+{d}[gpiI\d]*+" for d in map(re.escape, "/|#,@:")
)
_SED = re.compile(
    rf"(?:[\s;}}]*+(?:{_ADDRESS}(?:,{_ADDRESS})?)? *+!? *+"
    rf"(?:\{{|(?:[pdqnN=]|{_SUBSTITUTION}) *+(?=[;}}\n]|$)))*+[\s;}}]*+"
)
_AWK_ESCAPES = re.compile(r"system|getline|ARGV|ENVIRON|SYMTAB|extension|@|\\\n|\|")


def is_plain_sed(program: str) -> bool:
    """Only printing, deleting and substituting: `w`, `r` and `e` reach further."""
    return bool(_SED.fullmatch(program))


def is_plain_awk(program: str) -> bool:
    redirects = ">" in program.partition("print")[2]
    return not redirects and not _AWK_ESCAPES.search(program.replace("||", ""))
