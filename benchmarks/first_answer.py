"""Seconds from an empty cache to a matcher's first answer, and to each later one.

    python benchmarks/first_answer.py ror-data.zip OTHER/.venv/bin/wildtext [--examples FILE]

Each named command, and then this installation's, indexes the registry and matches one string.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from process_tree import measure


def timed(wildtext: Path, index_arguments: list[str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"NUMBA_CACHE_DIR": f"{folder}/numba", "XDG_CACHE_HOME": f"{folder}/cache"}
        strings, model = Path(folder, "one.csv"), f"{folder}/model"
        strings.write_text('affiliation\n"Yale U., Phys Dept., New Haven"\n')
        index = measure([str(wildtext), "index", *index_arguments, "--out", model]).seconds
        match = [str(wildtext), "match", str(strings), "--model", model]
        first, *later = (measure(match).seconds for _ in range(6))
        return index + first, median(later)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry")
    parser.add_argument("others", type=Path, nargs="*")
    parser.add_argument("--examples")
    options = parser.parse_args()
    arguments = [options.registry, *(["--examples", options.examples] if options.examples else [])]
    commands = [*options.others, Path(sys.executable).with_name("wildtext")]
    times = [timed(command, arguments) for command in commands]
    for command, (first, later) in zip(commands, times, strict=True):
        print(f"{first:6.1f} s, ratio {first / times[0][0]:.2f}; later {later:.2f} s  {command}")


if __name__ == "__main__":
    main()
