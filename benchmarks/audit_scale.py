"""Time and peak memory of `wildtext products audit --fast`, beside one plain linear SVM.

    python benchmarks/audit_scale.py --rows 300000 --classes 5000
    python benchmarks/audit_scale.py --table pricerunner_aggregate.csv

Generated titles are synthetic: long-tailed classes in families that share words, with a tenth of
the labels moved within the family. The SVM's weights are features by classes, so it is fitted only
where there are few classes.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import LinearSVC

from wildtext.common.metrics import average_precision
from wildtext.products.features import Ngrams
from wildtext.products.study.sets import read_product_set

FAMILY = 10


def generate(rows, classes, random):
    syllables = [start + vowel for start in "bcdfghjklmnprstvwz" for vowel in "aeiou"]
    lexicon = np.array(["".join(parts) for parts in random.choice(syllables, (60_000, 3))])
    shares = 1 / (20 + random.permutation(classes))
    true = np.append(
        np.arange(classes), random.choice(classes, rows - classes, p=shares / shares.sum())
    )
    own = random.integers(len(lexicon), size=(classes, 6))
    family = random.integers(len(lexicon), size=(classes // FAMILY + 1, 12))
    parts = [
        own[true[:, None], random.integers(6, size=(rows, 2))],
        family[true[:, None] // FAMILY, random.integers(12, size=(rows, 3))],
        random.zipf(1.3, size=(rows, 4)) % len(lexicon),
    ]
    words = lexicon[random.permuted(np.hstack(parts), axis=1)]
    moved = true - true % FAMILY + (true + random.integers(1, FAMILY, rows)) % FAMILY
    given = np.where(random.random(rows) < 0.1, np.minimum(moved, classes - 1), true)
    titles = [f"{' '.join(title)} x{random.integers(10**5)}" for title in words]
    return pd.DataFrame({"title": titles, "category": given, "truth": true})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=300_000)
    parser.add_argument("--classes", type=int, default=5_000)
    parser.add_argument("--table", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table, out = options.table or Path(folder, "in.csv"), Path(folder, "out.csv")
        if not options.table:
            generate(options.rows, options.classes, np.random.default_rng(0)).to_csv(
                table, index=False
            )
        command = Path(sys.executable).with_name("wildtext")
        started = time.perf_counter()
        subprocess.run([command, "products", "audit", table, "--fast", "--out", out], check=True)
        seconds = time.perf_counter() - started
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = used.ru_utime + used.ru_stime
        print(f"audit: {seconds:.0f} s, {cpu:.0f} CPU s, peak {used.ru_maxrss / 2**20:.2f} GiB")
        if options.table:
            started = time.process_time()
            titles, categories = read_product_set("table", table)
            LinearSVC().fit(Ngrams.fit(titles)[1], categories)
            print(f"{cpu / (time.process_time() - started):.1f} times the CPU of one linear SVM")
        else:
            found = pd.read_csv(out, usecols=["category", "truth", "suspicion"])
            wrong = found["category"] != found["truth"]
            precision = average_precision(wrong, found["suspicion"])
            print(f"synthetic: {wrong.mean():.1%} wrong, average precision {precision:.3f}")


if __name__ == "__main__":
    main()
