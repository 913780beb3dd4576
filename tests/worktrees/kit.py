SESSION = "5e551011-0000-4000-8000-000000000000"


def commit(folder, name, content="new\n"):
    folder.write(name, content)
    folder.git("add", name)
    folder.git("commit", "-m", f"Change {name}")
    return head(folder)


def head(folder):
    return folder.git("rev-parse", "HEAD").strip()


def branches(folder):
    return folder.git("branch", "--format=%(refname:short)").split()
