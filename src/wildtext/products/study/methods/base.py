"""Base: train on the labels as given."""

from wildtext.common.parameters import Parameters
from wildtext.products.arrays import one_hot
from wildtext.products.data import Products
from wildtext.products.study.classifiers.interface import Classifier, Model, Supervisor


class Base(Parameters):
    def train(self, classifier: Classifier, products: Products, seed: int) -> Model:
        return train_base(classifier, products, seed)


def train_base(classifier: Classifier, products: Products, seed: int) -> Model:
    targets = one_hot(products.labels, products.classes)
    return classifier.train(products.titles, Supervisor(targets), seed)
