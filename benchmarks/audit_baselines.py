"""What the audit is compared with on real mistakes. Each gives a suspicion for each row."""

import warnings

import numpy as np
import pandas as pd
import planted
from cleanlab.rank import get_label_quality_scores
from scipy.special import logsumexp
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import normalize

from wildtext.products.catalogue.labels import is_within, levels
from wildtext.products.embeddings import ENGLISH

PARAPHRASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def embedder(name, encoder):
    embed = planted.cached_embedder(name, encoder, prepare=str.lower)
    return lambda texts: embed(list(texts)).astype(np.float32)


def cleanlab_margin(name, rows):
    """cleanlab's normalised margin, over 5-fold logistic regression on MiniLM."""
    labels, vectors = pd.factorize(rows.category)[0], embedder(name, ENGLISH)(rows.title)
    model, folds = LogisticRegression(C=10), KFold(5, shuffle=True, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # of small classes, and of convergence
        held_out = cross_val_predict(model, vectors, labels, cv=folds, method="predict_proba")
    return -get_label_quality_scores(labels, held_out, method="normalized_margin")


def formula(name, rows):
    """Similarity to each category's name and three nearest products, in three views."""
    labels, categories = pd.factorize(rows.category)
    paths = [levels(category) for category in categories]
    texts = list(rows.title), [path[-1] for path in paths], [", ".join(path) for path in paths]
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    titles, leaves, whole = map(tfidf.fit([text for own in texts for text in own]).transform, texts)
    spelling = (titles @ titles.T).toarray()
    by_name, by_product = 3 * (titles @ (leaves + whole).T).toarray() / 2, [4 * spelling]
    for encoder, name_weight, product_weight in (ENGLISH, 5, 4), (PARAPHRASE, 3, 2):
        titles, leaves, whole = map(embedder(name, encoder), texts)
        by_name += name_weight * titles @ (leaves + whole).T / 2
        centred = normalize(titles - titles.mean(axis=0))
        by_product.append(product_weight * centred @ centred.T)
    # A product's own line gives it no neighbours.
    distances = np.where(spelling > 0.6, np.nan, -sum(by_product))
    nearest = (np.sort(distances[:, labels == label])[:, :3] for label in range(len(categories)))
    scores = by_name + np.column_stack(
        [pd.DataFrame(-own).mean(axis=1).fillna(2) for own in nearest]
    )
    related = np.array(
        [[is_within(a, b) or is_within(b, a) for a in categories] for b in categories]
    )
    return logsumexp(scores, 1, b=~related[labels]) - logsumexp(scores, 1, b=related[labels])
