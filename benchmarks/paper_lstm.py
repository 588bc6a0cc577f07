"""LSTM-CNNs on clean labels at the paper's size and batch size, without GloVe. It wants a GPU.

python benchmarks/paper_lstm.py $WILDTEXT_DATA pricerunner flipkart
"""

import argparse
import tempfile
from pathlib import Path

from real_study import SETS, real_bench

from wildtext.products.study.grid import RESULT_COLUMNS, run_grid
from wildtext.products.study.settings import Grid


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+", choices=SETS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as store:
        benches = {
            name: real_bench(name, options.data, Path(store), "paper") for name in options.sets
        }
        cells = run_grid(Grid(run="all", parts={"all": [{"classifiers": ["lstm_cnn"]}]}), benches)
    print(cells[RESULT_COLUMNS].round(4).to_csv(index=False), end="")


if __name__ == "__main__":
    main()
