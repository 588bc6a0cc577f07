from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from wildtext.products.arrays import Floats, Integers
from wildtext.products.data import Products
from wildtext.products.embeddings import Embed
from wildtext.products.robust.channel import Channel, posterior
from wildtext.products.robust.lessons import Lessons
from wildtext.products.robust.linear import Linear
from wildtext.products.robust.model import RobustModel
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.shortlist import Beliefs, class_profiles, shortlist
from wildtext.products.robust.views import Views


@dataclass(frozen=True)
class Verdicts:
    suspicion: Floats
    rivals: Integers


def train_robust(products: Products, embed: Embed | None, settings: RobustSettings, seed: int):
    lessons = Lessons.prepare(products, settings.folds, settings.name_weight, seed)
    views, features = Views.fit(lessons.texts, embed(lessons.texts) if embed else None)
    profiles = class_profiles(features[0], lessons.labels, products.classes)
    candidates = shortlist(features[0], profiles, lessons.labels)
    channel = Channel(candidates, lessons.labels, lessons.weights * (lessons.held_out >= 0))
    likelihoods = channel.assume(settings.first_rate)
    own = candidates == lessons.labels[:, None]
    random = np.random.default_rng(seed)
    for _ in range(settings.rounds):
        likelihoods[lessons.titles :] = own[lessons.titles :]
        linears, scores = [], []
        for view, step in zip(features, (settings.ngram_step, settings.embedding_step)):
            linear = Linear.zeros(view.shape[1], products.classes, settings.folds)
            order = np.concatenate([random.permutation(len(own)) for _ in range(settings.epochs)])
            linear.learn(view, candidates, likelihoods, step * lessons.weights, lessons.held_out, order)
            scores.append(linear.scores(view, candidates, lessons.held_out))
            linears.append(linear.merged())
        probabilities = softmax(np.mean(scores, axis=0) * settings.temper, axis=1)
        likelihoods = channel.estimate(probabilities, settings.first_rate)
    belief = posterior(probabilities, likelihoods)
    sizes = np.bincount(candidates.ravel(), (belief * lessons.weights[:, None]).ravel())
    bias = -settings.balance * np.log(sizes / sizes.sum() + 1e-3)
    rivals = Beliefs(candidates, np.where(own, -1, belief)).best()
    suspicion = (belief * ~own).sum(axis=1)
    return RobustModel(views, profiles, linears, bias), Verdicts(suspicion[lessons.of_row], rivals[lessons.of_row])
