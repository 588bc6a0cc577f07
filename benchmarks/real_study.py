"""The product study as `--env=real` sets it up, for the benchmarks that share its cache."""

from pathlib import Path

from omegaconf import OmegaConf

from wildtext.products.data import Products, choose_test_rows
from wildtext.products.study.cache import Cache
from wildtext.products.study.cells import train_grid
from wildtext.products.study.experiment import Experiment
from wildtext.products.study.noise.generators import corrupt, corrupt_grid, draw_noise
from wildtext.products.study.scores import score_cells
from wildtext.products.study.sets import read_product_set
from wildtext.products.study.settings import Grid, StudySettings

ROOT = Path(__file__).parents[1]
STORE = ROOT / "data/07_model_output/real/product_store"
SETS = {"pricerunner": "pricerunner_aggregate.csv", "flipkart": "flipkart.csv"}


def real_settings(env="real", changes=()):
    """`changes` are such as "noise.each_class=false", within `product_study`."""
    files = [ROOT / "conf" / name / "parameters_product_noise.yml" for name in ("base", env)]
    study = OmegaConf.merge(*map(OmegaConf.load, files)).product_study
    changed = OmegaConf.merge(study, OmegaConf.from_dotlist(list(changes)))
    return StudySettings(**OmegaConf.to_container(changed))


def real_experiment(name, data, store, settings):
    products = Products.prepare(*read_product_set(name, data / "products" / SETS[name]), 10)
    test_rows = {
        split: choose_test_rows(products, split, settings.test_share, settings.split_seed)
        for split in ("random", "grouped")
    }
    return Experiment(products, test_rows, settings.classifiers, settings.encoder, Cache(store))


def noisy_labels(experiment, noise, rate, settings, seed=0):
    """The labels of the random split's training rows, after the noise."""
    drawn = draw_noise(experiment, "random", noise, seed, settings.noise)
    return corrupt(
        drawn, experiment.split("random")[0].labels, rate, settings.noise.ranks_each_class(noise)
    )


def run_block(block, experiments, settings, hold_out=None):
    """The scored cells of one block. `hold_out` may swap the rows after the noise is made."""
    grid = Grid(run="block", parts={"block": [block]})
    noises = corrupt_grid(grid, experiments, settings.noise)
    if hold_out:
        experiments, noises = hold_out(experiments, noises)
    return score_cells(train_grid(grid, experiments, noises, settings.methods))
