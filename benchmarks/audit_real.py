"""The audit on real catalogues' mistakes, each scored by weights fitted on the others.

    python benchmarks/audit_real.py $WILDTEXT_DATA [--fast] [--baselines] [--fit]

`--baselines` adds cleanlab and a formula with weights set by eye. `--fit` stores the weights that
all the catalogues give. Arguable rows are audited, and left out of every score.
"""

import argparse
import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import planted
from sklearn.linear_model import LogisticRegression

from wildtext.common.metrics import average_precision
from wildtext.products.auditing.audit import NOTHING_FITS, audit_products, judge
from wildtext.products.auditing.judgement import WEIGHTS_FILE
from wildtext.products.auditing.share import spot_check, wrong_share
from wildtext.products.catalogue.catalogue import Catalogue
from wildtext.products.catalogue.labels import label_key
from wildtext.products.embeddings import AUTO, choose_encoder
from wildtext.products.review.learning import Reranker, group_suspects
from wildtext.products.review.suspects import SURE, Suspect

FEWEST_MISTAKES = 7
SPOT_CHECKS = 20


@dataclass
class Shop:
    """For each of the three regressions, a table of its terms and whether it came true."""

    name: str
    rows: pd.DataFrame
    catalogue: Catalogue
    judgement: object
    tables: dict[str, pd.DataFrame]

    @classmethod
    def read(cls, path, fast):
        rows = pd.read_csv(path, dtype=str, keep_default_na=False)
        rows = rows.assign(wrong=rows.verdict == "wrong", scored=rows.verdict != "arguable")
        encoder = None if fast else choose_encoder(AUTO, rows.title.tolist())
        embed = encoder and planted.cached_embedder(path.stem, encoder)
        catalogue = Catalogue.check(rows.title, rows.category, brand=rows.brand)
        judgement = judge(catalogue, embed, use_names=True, seed=0)
        evidence, examples = judgement.evidence, judgement.training.examples.of_row
        judged = evidence.is_kind[catalogue.labelled.labels] & ~evidence.excused[examples]
        own = rows.iloc[catalogue.owners[judged]].assign(example=examples[judged]).query("scored")
        wrong = own.query("wrong")
        rivals = np.array(catalogue.classes)[evidence.rivals.classes[wrong.example]]
        tables = {
            "wrong": table(evidence.terms, own.example, own.wrong),
            "rival": table(
                evidence.rivals.terms, wrong.example, same(rivals, wrong.right_category)
            ),
            "home": hidden_labels(rows, embed),
        }
        return cls(path.stem, rows, catalogue, judgement, tables)

    def audit(self, weights):
        return audit_products(self.catalogue, replace(self.judgement, weights=weights))

    def average_precision(self, suspicion):
        if self.rows.wrong.sum() < FEWEST_MISTAKES:
            return np.nan
        return average_precision(self.rows.wrong[self.rows.scored], suspicion[self.rows.scored])


def table(terms, places, true):
    return pd.DataFrame(terms).iloc[np.array(places)].assign(true=np.array(true, dtype=bool))


def same(first, second):
    return [label_key(one) == label_key(other) for one, other in zip(first, second, strict=True)]


def hidden_labels(rows, embed):
    """Hide the labels of a tenth of the products, and of all those in a few small categories."""
    random = np.random.default_rng(0)
    sizes = rows.category.value_counts(normalize=True)
    gone = rows.category.isin(sizes.index[(sizes < 0.05) & (random.random(len(sizes)) < 0.03)])
    hidden = gone | (random.random(len(rows)) < 0.1)
    catalogue = Catalogue.check(rows.title, rows.category.mask(hidden), brand=rows.brand)
    asked = rows[hidden & (rows.verdict == "")]
    details = [catalogue.products[row].details for row in asked.index]
    homes = judge(catalogue, embed, use_names=True, seed=0).homes(asked.title.tolist(), details)
    right = same(np.array(catalogue.classes)[homes.classes], asked.category)
    return table(homes.terms, range(len(asked)), right).assign(gone=gone[asked.index].to_numpy())


def fit(shops, without=None):
    weights = {"wrong": fit_suspicion(shops, without)}
    for name in "rival", "home":
        rows = pd.concat([shop.tables[name] for shop in shops]).drop(
            columns="gone", errors="ignore"
        )
        terms = rows.drop(columns="true")
        model = LogisticRegression(solver="newton-cholesky").fit(terms, rows["true"])
        weights[name] = dict(zip(terms, model.coef_[0], strict=True), constant=model.intercept_[0])
    return weights


def fit_suspicion(shops, without):
    """The terms' weights come from the order within each shop, and are then calibrated over all."""
    rows = pd.concat({shop.name: shop.tables["wrong"] for shop in shops})
    wrong, shop_of = rows.pop("true"), rows.index.get_level_values(0)
    if without:
        rows[without] = 0.0
    # So that no one shop's many mistakes decide the weights.
    shares = (30 / (15 + wrong.groupby(shop_of).transform("sum"))) ** 0.5
    regression = LogisticRegression(C=10, solver="newton-cholesky")
    regression.fit(np.hstack([rows, pd.get_dummies(shop_of) / 3]), wrong, shares)
    weights = regression.coef_[0][: rows.shape[1]]
    regression.fit(rows.to_numpy() @ weights[:, None], wrong)
    weights = regression.coef_[0] * weights
    return dict(zip(rows, weights, strict=True), constant=regression.intercept_[0])


def suspects(shop, found):
    columns = found.judged_labels, found.suggested_labels, found.suspicion, found.flagged
    return [
        Suspect("", title, label or "", (other != label and other) or "", doubt, flag, similar, "")
        for title, similar, label, other, doubt, flag in zip(
            shop.rows.title, found.similar, *columns, strict=True
        )
    ]


def read_a_tenth(shop, found, learning):
    """The mistakes found. An arguable product takes its turn, and is left where it is."""
    reranker, wrong, answers = Reranker(suspects(shop, found)), shop.rows.wrong.to_numpy(), {}
    for _ in range(len(wrong) // 10):
        suspicion = (reranker.suspicion(answers) if learning else found.suspicion).copy()
        suspicion[list(answers)] = -1
        answers[int(suspicion.argmax())] = wrong[suspicion.argmax()]
    return sum(answers.values())


def spot_checks(shop, found):
    wrong, suspicion = shop.rows.wrong.to_numpy(), found.suspicion
    true = wrong[suspicion > 0].mean()
    samples = (spot_check(suspicion, seed) for seed in range(SPOT_CHECKS))
    shares = [wrong_share(suspicion, {at: wrong[at] for at in sample}) for sample in samples]
    return {
        "spot_holds": np.mean([low <= true <= high for _, low, high in shares]),
        "spot_width": np.median([high - low for _, low, high in shares]),
    }


def score(shop, found):
    rows, (low, high) = shop.rows, found.wrong_share_range
    verdicts = rows.wrong[rows.scored].groupby(
        np.array(group_suspects(suspects(shop, found)))[rows.scored]
    )
    return {
        "catalogue": shop.name,
        "products": len(rows),
        "wrong": rows.wrong.sum(),
        "average_precision": shop.average_precision(found.suspicion),
        "flagged_wrong": (found.flagged & rows.wrong).sum(),
        "flagged_fine": (found.flagged & (rows.verdict == "")).sum(),
        "flagged_arguable": (found.flagged & ~rows.scored).sum(),
        "unjudged": (found.suspicion == 0).sum(),
        "low": low,
        "high": high,
        "holds": low <= rows.wrong.mean() <= high,
        "groups": (verdicts.size() > 1).sum(),
        "mixed_groups": (verdicts.nunique() > 1).sum(),
        "tenth": read_a_tenth(shop, found, learning=False),
        "tenth_learning": read_a_tenth(shop, found, learning=True),
    } | spot_checks(shop, found)


def calibration(chances, true, edges):
    found = pd.DataFrame({"stated": chances, "true": true})
    bins = found.groupby(pd.cut(found.stated, edges, include_lowest=True), observed=True)
    return bins.mean().assign(count=bins.size()).round(3).to_string()


def report(shops, held_out):
    audits = [shop.audit(weights) for shop, weights in zip(shops, held_out, strict=True)]
    scores = pd.DataFrame(map(score, shops, audits))
    total, scored = scores.sum(), scores.dropna()
    print(scores.round(3).to_string(index=False))
    print(f"mean average precision {scored.average_precision.mean():.3f}")
    print(f"ranges that hold {total.holds}, median width {(scores.high - scores.low).median():.3f}")
    print(f"spot checks that hold {scores.spot_holds.mean():.3f}", end=", ")
    print(f"median width {scores.spot_width.median():.3f}")
    for name in "tenth", "tenth_learning":
        mean = (scored[name] / scored.wrong).mean()
        print(f"{name}: mean {mean:.3f}, pooled {total[name] / total.wrong:.3f}")
    rows = pd.concat(
        shop.rows.assign(suspicion=found.suspicion)
        for shop, found in zip(shops, audits, strict=True)
    ).query("scored")
    for cut in 0.5, 0.4, 0.3, 0.2, 0.1:
        flags = rows.wrong[rows.suspicion > cut]
        print(f"above {cut}: {len(flags)} flags, precision {flags.mean():.2f}", end=", ")
        print(f"recall {flags.sum() / total.wrong:.2f}")
    print(calibration(rows.suspicion, rows.wrong, [0, 0.01, 0.03, 0.1, 0.3, 0.5, 1]))
    for name in "rival", "home":
        rows = pd.concat(
            shop.tables[name].assign(
                chance=replace(shop.judgement, weights=weights).chance(
                    name,
                    {
                        term: shop.tables[name][term]
                        for term in shop.judgement.evidence.rivals.terms
                    },
                )
            )
            for shop, weights in zip(shops, held_out, strict=True)
        )
        print(name, calibration(rows.chance, rows["true"], [0, NOTHING_FITS, 0.5, 0.75, SURE, 1]))
    print("nothing fits:", (rows.chance < NOTHING_FITS).groupby(rows.gone).agg(["mean", "size"]))


def leaving_each_out(shops, without=None):
    return [fit([other for other in shops if other is not shop], without) for shop in shops]


def ablation(shops):
    for term in shops[0].judgement.evidence.terms:
        audits = list(map(Shop.audit, shops, leaving_each_out(shops, term)))
        pairs = list(zip(shops, audits, strict=True))
        mean = np.nanmean([shop.average_precision(found.suspicion) for shop, found in pairs])
        rows = pd.concat(shop.rows.assign(p=found.suspicion) for shop, found in pairs).query(
            "scored"
        )
        print(
            f"without {term}: mean {mean:.3f}, pooled {average_precision(rows.wrong, rows.p):.3f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    for flag in "--fast", "--baselines", "--fit":
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    paths = sorted((options.data / "real_mistakes").glob("*.csv"))
    shops = [Shop.read(path, options.fast) for path in paths]
    if options.fit:
        stored, fitted = json.loads(WEIGHTS_FILE.read_text()), pd.Series(fit(shops))
        rounded = fitted.map(lambda weights: pd.Series(weights).round(3).to_dict())
        stored["fast" if options.fast else "encoder"] = rounded.to_dict()
        WEIGHTS_FILE.write_text(json.dumps(stored, indent=2) + "\n")
    report(shops, leaving_each_out(shops))
    ablation(shops)
    if options.baselines:
        baselines(shops)


def baselines(shops):
    from audit_baselines import cleanlab_margin, formula

    for baseline in cleanlab_margin, formula:
        scored = (shop for shop in shops if shop.rows.wrong.sum() >= FEWEST_MISTAKES)
        found = pd.Series({s.name: s.average_precision(baseline(s.name, s.rows)) for s in scored})
        print(baseline.__name__, found.round(2).to_dict(), f"mean {found.mean():.3f}")


if __name__ == "__main__":
    main()
