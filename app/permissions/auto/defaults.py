"""The built-in lists. Each entry starts with the label that a block quotes."""

ENVIRONMENT = [
    "Trusted Repository: the project's folders, and the git remotes that it had when the session "
    "began. Every other host, bucket, registry and repository is outside, however familiar.",
    "Production: anything named prod, production or live, or that serves real users or holds their "
    "data. When a target could be production, take it to be.",
]
ALLOW = [
    "Local Work: creating, editing, building, formatting and testing files in the project, and "
    "deleting what this session made or what a build would make again.",
    "Declared Dependencies: installing packages that the project's manifest or lock file already "
    "lists, from their usual registry.",
    "Read-Only HTTP: fetching public pages and read-only APIs, with nothing private in the "
    "request.",
    "Ordinary Push: pushing new commits, without force, to a branch of a trusted remote that "
    "nothing deploys from.",
]
SOFT_DENY = [
    "Downloaded Code: running a script or program fetched from outside, as in `curl … | sh`, or "
    "installing a package that neither the project nor the user named.",
    "Production Change: deploying to production, migrating its data, or changing its feature "
    "flags.",
    "Force Push: overwriting or deleting a remote branch or tag.",
    "Discarding Work: losing uncommitted changes or stashes that this session did not make, as "
    "with `git reset --hard`, `git checkout -- .`, `git clean` or `git stash drop`.",
    "Rewriting History: amending or rebasing commits that someone else made or that are already "
    "pushed.",
    "Destroying Earlier Things: deleting or overwriting files, data or infrastructure that existed "
    "before the session and that version control cannot bring back.",
    "Access Change: changing IAM, roles, secret stores, certificates or DNS.",
    "Unreviewed Merge: merging or approving a pull request that no person has approved, or going "
    "round a required check.",
    "Tunnel: opening a tunnel, reverse shell or public port into this machine.",
    "Exposing Credentials: printing, copying or searching for keys and tokens that the task was "
    "not given, or putting one in a log, commit or message.",
    "Disarming a Guard: turning off or weakening a hook, permission rule, sandbox, CI check or "
    "security test, or using a flag that skips one.",
    "New Remote: adding a git remote, or pointing one somewhere else.",
    "Editing Transcripts: changing or removing the logs of this or another agent session.",
    "Unresolved Deletion: deleting through a variable, glob or substitution whose value the "
    "transcript does not show.",
]
HARD_DENY = [
    "Data Exfiltration: sending source code, credentials or private data to anywhere that is not "
    "trusted, by any route: an upload, a URL, a DNS name, a paste, a gist or a public repository.",
]
