import json
import subprocess


class Folder:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        """Text, bytes, or anything else as JSON."""
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content)
        (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def git(self, *arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        done = subprocess.run(
            ["git", *identity, *arguments],
            cwd=self.path,
            check=True,
            capture_output=True,
            text=True,
        )
        return done.stdout

    def commit(self, message="Start", /, **files):
        """Write these files, commit all that there is, and give the commit."""
        for name, content in files.items():
            self.write(name, content)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.head

    def commit_file(self, name, content="new\n"):
        """It alone."""
        self.write(name, content)
        self.git("add", name)
        self.git("commit", "--message", f"Change {name}")
        return self.head

    @property
    def head(self):
        return self.git("rev-parse", "HEAD").strip()

    @property
    def branches(self):
        return self.git("branch", "--format=%(refname:short)").split()
