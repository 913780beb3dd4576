"""Judging a fetch by its host."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from roost.app.permissions.effects import Connects, Fetches
from roost.app.permissions.findings import Finding, Need
from roost.app.permissions.patterns import matches_host
from roost.app.permissions.rulebook import RESTRICTING, Rulebook
from roost.app.permissions.rules import Rule
from roost.app.protocol.records import Grant

# Sites where strangers can neither publish nor read the logs, so a URL cannot carry data to them.
_DOCUMENTATION = {
    *("docs.python.org", "peps.python.org", "developer.mozilla.org", "nodejs.org", "go.dev"),
    *("doc.rust-lang.org", "www.typescriptlang.org", "docs.oracle.com", "kotlinlang.org"),
    *("en.cppreference.com", "ruby-doc.org", "www.php.net", "react.dev", "vuejs.org"),
    *("docs.djangoproject.com", "www.postgresql.org", "www.sqlite.org", "kubernetes.io"),
    *("git-scm.com", "docs.docker.com", "platform.claude.com", "modelcontextprotocol.io"),
}


def judge_fetch(effect: Fetches, rules: Rulebook, allowed: Rule | None) -> Iterator[Finding]:
    try:
        host = (
            (urlsplit(effect.url.strip()).hostname or "").encode("idna").decode().removesuffix(".")
        )
    except ValueError:
        host = ""
    if not host or any(sign in host for sign in "*%\\ "):
        yield Finding(Need.DENIED, "The URL has no host name that can be checked.")
        return
    for behavior in (*RESTRICTING, "allow"):
        for rule in rules.scoped(behavior, "WebFetch"):
            name, pattern = rule.parameter or ("", "")
            if name == "domain" and matches_host(pattern, host):
                yield Finding.by(rule)
                return
    if allowed:
        yield Finding.by(allowed)
    elif host in _DOCUMENTATION and not isinstance(effect, Connects):
        yield Finding(Need.NOTHING, f"{host} is a well-known documentation site.")
    else:
        offer = Grant((f"WebFetch(domain:{host})",))
        yield Finding(Need.APPROVAL, f"No allow rule covers {host}.", offer)
