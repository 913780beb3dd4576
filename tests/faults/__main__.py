"""`make faults` and `make soak`."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tests.faults.enclosure import enclosed, is_enclosed


def parse():
    parser = argparse.ArgumentParser("python -m tests.faults", description=__doc__)
    kinds = parser.add_subparsers(dest="kind", required=True)
    faults, soak = kinds.add_parser("faults"), kinds.add_parser("soak")
    faults.add_argument("--count", type=int, default=500)
    faults.add_argument("--quick", action="store_true", help="leave out faults that take long")
    soak.add_argument("--minutes", type=float, default=30)
    for kind, sessions in ((faults, 20), (soak, 25)):
        kind.add_argument("--seed", type=int, default=1)
        kind.add_argument("--sessions", type=int, default=sessions)
        kind.add_argument("--folder", type=Path, help="for the evidence; by default a new one")
    return parser.parse_args()


def main():
    options = parse()
    if not is_enclosed():
        folder = (options.folder or Path(tempfile.mkdtemp(prefix="roost-faults-"))).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        again = [sys.executable, "-um", __package__, *sys.argv[1:], "--folder", str(folder)]
        os.execvp("bwrap", enclosed(again, folder))
    common = options.folder, options.seed, options.sessions
    if options.kind == "soak":
        from tests.faults.soak import soak

        findings = soak(*common, options.minutes)
    else:
        from tests.faults.run import run

        findings = run(*common, options.count, is_quick=options.quick)
    print(*findings or ["Nothing is wrong."], f"The evidence is in {options.folder}", sep="\n")
    return 1 if findings else 0


sys.exit(main())
