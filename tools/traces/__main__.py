"""Writes a public trace as a build history, from a clone of the repository that holds it."""

import argparse
import csv
import subprocess
import sys

from .sources import SOURCES, Row, history_of


def main() -> None:
    clones = "\n".join(f"  {name:16}https://github.com/{source.repository}" for name, source in SOURCES.items())
    parser = argparse.ArgumentParser("./dev bench trace", description=__doc__, epilog=f"what to clone:\n{clones}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=SOURCES)
    parser.add_argument("clone", help="its folder; what is checked out there does not matter")
    options = parser.parse_args()
    source = SOURCES[options.name]
    shown = subprocess.run(["git", "-C", options.clone, "show", f"{source.commit}:{source.file}"], capture_output=True)
    if shown.returncode:
        raise SystemExit(f"{options.clone} is not a full clone of https://github.com/{source.repository}: "
                         + shown.stderr.decode().strip())
    csv.writer(sys.stdout, lineterminator="\n").writerows([Row._fields, *history_of(source.read(shown.stdout))])


main()
