"""Run one block of the product study's grid without Kedro, as on a borrowed GPU, and print CSV.

    python benchmarks/product_cells.py $WILDTEXT_DATA '{classifiers: [lstm_cnn]}' --env paper

The block is written as in conf/. Finished cells go to the store that `kedro run --env=real` uses.
"""

import argparse
from pathlib import Path

import yaml
from real_study import SETS, STORE, real_bench

from wildtext.products.study.grid import run_grid
from wildtext.products.study.settings import Block, Grid


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("block", type=yaml.safe_load)
    parser.add_argument("--env", default="real")
    parser.add_argument("--store", type=Path, default=STORE)
    options = parser.parse_args()
    block = Block(**options.block)
    benches = {
        name: real_bench(name, options.data, options.store, options.env)
        for name in block.datasets or SETS
    }
    cells = run_grid(Grid(run="block", parts={"block": [block]}), benches)
    print(cells.round(4).to_csv(index=False), end="")


if __name__ == "__main__":
    main()
