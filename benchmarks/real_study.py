"""The product study as `--env=real` sets it up, for the benchmarks that share its store."""

from pathlib import Path

from omegaconf import OmegaConf

from wildtext.products.data import Products
from wildtext.products.study.bench import Bench
from wildtext.products.study.sets import read_product_set
from wildtext.products.study.settings import StudySettings
from wildtext.products.study.store import Store

ROOT = Path(__file__).parents[1]
STORE = ROOT / "data/07_model_output/real/product_store"
SETS = {"pricerunner": "pricerunner_aggregate.csv", "flipkart": "flipkart.csv"}


def real_settings(env="real"):
    files = [ROOT / "conf" / name / "parameters_product_noise.yml" for name in ("base", env)]
    merged = OmegaConf.merge(*map(OmegaConf.load, files))
    return StudySettings(**OmegaConf.to_container(merged.product_study))


def real_bench(name, data, store, env="real"):
    rows = read_product_set(name, data / "products" / SETS[name])
    return Bench(Products.prepare(*rows, min_rows=10), real_settings(env), Store(store))
