"""Kill commands at random points, and see how they grow at ten times their usual input.

python benchmarks/kills.py --model MODEL [papers] [apply] [train] [--kills 10] [--out FILE.csv]

The inputs are synthetic. After each kill the output must be the last good one or the new one.
"""

import argparse
import csv
import random
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from papers_speed import WILDTEXT, write_inputs
from process_tree import measure

from wildtext.common.storage import read_manifest


def papers(folder: Path, size: int, model: Path) -> list[str]:
    write_inputs(folder, model, size)
    return ["papers", str(folder / "exports"), "--model", str(model), "--out", "out.csv"]


def apply(folder: Path, size: int, model: Path) -> list[str]:
    products = [(str(n + 1), f"Product {n}", f"Aisle {n % 50}") for n in range(size)]
    write(folder / "shop.csv", [("title", "category"), *(row[1:] for row in products)])
    header = ("product_key", "product_title", "judged_label", "decision", "new_label")
    write(folder / "decided.csv", [header, *((*row, "change", "Rugs") for row in products[::20])])
    files = [str(folder / "shop.csv"), "--decisions", str(folder / "decided.csv")]
    return ["products", "apply", *files, "--out", "out.csv"]


def train(folder: Path, size: int, model: Path) -> list[str]:
    pick = random.Random(0)
    words = ["".join(pick.choices("aeioubdklmnprstv", k=6)) for _ in range(size // 2)]
    names = [" ".join(pick.sample(words, 3)) for _ in range(size // 5)]
    rows = [("text", "ids")]
    for name in pick.choices(names, k=size):
        cut = pick.randrange(len(name))
        rows.append((f"{name[:cut]}{name[cut + 1 :]} {pick.choice(words[:50])}", name))
    write(folder / "names.csv", rows)
    return ["train", str(folder / "names.csv"), "--out", "out"]


JOBS = {"papers": (papers, 3000), "apply": (apply, 50_000), "train": (train, 1000)}


def write(path: Path, rows: list[tuple[str, ...]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def content(out: Path) -> object:
    """Reading a model's manifest checks each of its files."""
    return out.read_bytes() if out.suffix else read_manifest(out)["files"]


def trial(name: str, model: Path, kills: int, scratch: Path) -> dict[str, object]:
    prepare, usual = JOBS[name]
    commands, usages, outputs = {}, {}, {}
    for size in (usual // 10, usual, usual * 10):
        (folder := scratch / str(size)).mkdir()
        commands[size] = [*WILDTEXT, *prepare(folder, size, model)]
        usages[size] = measure(commands[size], folder)
        outputs[size] = folder / commands[size][-1]
    old, new = outputs[usual // 10], outputs[usual]
    out, intact, pick = scratch / old.name, 0, random.Random(0)
    for _ in range(kills):
        shutil.rmtree(out, ignore_errors=True)
        (shutil.copy if old.suffix else shutil.copytree)(old, out)
        # Most of the writing is at the end. A timeout sends SIGKILL.
        seconds = usages[usual].seconds * pick.triangular(0, 1, 1)
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(commands[usual], cwd=scratch, timeout=seconds, capture_output=True)
        intact += content(out) in (content(old), content(new))
    small, large = usages[usual], usages[usual * 10]
    return {
        "command": name,
        "usual_rows": usual,
        "kills": kills,
        "intact": intact,
        "cpu_seconds": round(small.cpu_seconds, 1),
        "peak_gb": round(small.peak_gb, 2),
        "cpu_ratio_at_ten_times": round(large.cpu_seconds / small.cpu_seconds, 1),
        "memory_ratio_at_ten_times": round(large.peak_gb / small.peak_gb, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=list(JOBS))
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--out", type=argparse.FileType("w"), default=sys.stdout)
    arguments = parser.parse_args()
    rows = []
    for name in arguments.commands:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(trial(name, arguments.model.resolve(), arguments.kills, Path(scratch)))
    writer = csv.DictWriter(arguments.out, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    sys.exit(any(row["intact"] != row["kills"] for row in rows))


if __name__ == "__main__":
    main()
