"""Base: train on the labels as given."""

from wildtext.products.arrays import one_hot
from wildtext.products.data import Products
from wildtext.products.study.classifiers.interface import Classifier, Model, Supervisor


def train_base(classifier: Classifier, products: Products, seed: int) -> Model:
    targets = one_hot(products.labels, products.classes)
    return classifier.train(products.titles, Supervisor(targets), seed)
