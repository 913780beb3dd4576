import json
import subprocess

from tests.landing.conftest import rewrite


def test_a_diff_has_all_of_a_sessions_work_and_none_of_the_bases(roost, repo, task):
    for name in ("old.txt", "run.sh", "becomes-link", "gone.txt"):
        repo.commit_file(name, f"{name}\n")
    _, tree = task(
        "mixed", rewrite(2, "roses") + " && git commit -qam Roses && git mv old.txt new.txt"
    )
    repo.commit_file("later.txt")
    tree.write('"odd" é\tname', "diff --git a b\n@@ -1 +1 @@\nno newline")
    tree.write("latin.txt", b"caf\xe9\r\n")
    tree.write("logo.png", b"\0\xff")
    tree.write("huge.log", "x" * 11_000_000)
    (tree / "run.sh").chmod(0o755)
    (tree / "gone.txt").unlink()
    (tree / "becomes-link").unlink()
    (tree / "becomes-link").symlink_to("poem.txt")

    stat = roost.run("diff", "mixed", "--stat")
    assert stat.stdout.splitlines() == [
        'added   "odd" é\tname  +3 −0',
        "changed becomes-link  +1 −1  file → link",
        "deleted gone.txt  +0 −1",
        "added   latin.txt  +1 −0",
        "added   logo.png  binary",
        "renamed old.txt → new.txt",
        "changed poem.txt  +1 −1",
        "changed run.sh  file → executable",
    ]
    assert "over 10 MiB: huge.log" in stat.stderr
    poem = json.loads(roost.run("diff", "mixed", "--json").stdout)["files"][6]
    assert poem["hunks"][0]["lines"][:3] == [" line 1", "-line 2", "+roses"]

    with roost.start("diff", "mixed") as diff:
        subprocess.run(["git", "apply"], stdin=diff.stdout, cwd=repo.path, check=True)
    for name in ("latin.txt", "logo.png", "poem.txt", "new.txt"):
        assert (repo / name).read_bytes() == (tree / name).read_bytes()
