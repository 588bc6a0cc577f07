"""Rank a catalogue's products by how likely their category is to be wrong."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from wildtext.common.label_issues import FLAG_ABOVE
from wildtext.products.arrays import Floats, Integers, Mask, largest
from wildtext.products.auditing.evidence import Evidence
from wildtext.products.auditing.judgement import Judgement
from wildtext.products.auditing.neighbours import NO_EXAMPLE
from wildtext.products.auditing.share import wrong_share
from wildtext.products.catalogue.catalogue import Catalogue
from wildtext.products.catalogue.faults import Fault, FaultKind, members_of
from wildtext.products.catalogue.grouping import Product
from wildtext.products.catalogue.inputs import Column
from wildtext.products.catalogue.labels import label_key, levels
from wildtext.products.catalogue.taxonomy import twins
from wildtext.products.embeddings import AUTO, Embed, choose_encoder, embedder, remembering
from wildtext.products.robust.model import BLOCK
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.training import RobustTraining

# Under this suspicion nobody asks why.
_WORTH_A_REASON = 0.02
# Under this confidence, a product that needs a category gets no suggestion: nothing fits.
NOTHING_FITS = 0.15

# Titles with their labels.
Similar = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Audit:
    """What was found for each row, in the order given.

    A row with no title or no label cannot be judged: its suspicion is 0. With a title, it still
    gets a suggestion, unless nothing fits; otherwise None.
    """

    suspicion: Floats
    suggested_labels: list[Any]
    # The estimated share of wrong labels among the products that could be judged.
    wrong_share: float
    # It holds the real share in nine catalogues of ten.
    wrong_share_range: tuple[float, float] = (0.0, 1.0)
    # The label that the suspicion is of: the most suspect, if the product has several.
    judged_labels: list[Any] = field(default_factory=list)
    # The products that point to the suggested label.
    similar: list[Similar] = field(default_factory=list)
    # What is wrong with the categories themselves.
    faults: list[Fault] = field(default_factory=list)
    flag_above: float = FLAG_ABOVE
    # The chance that the suggested label is right.
    suggestion_confidence: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def flagged(self) -> Mask:
        return self.suspicion > self.flag_above

    @property
    def ranking(self) -> Integers:
        """The rows' positions, most suspect first."""
        return largest(self.suspicion, len(self.suspicion))

    def take(self, places: Integers) -> "Audit":
        return replace(
            self,
            suspicion=self.suspicion[places],
            suggested_labels=[self.suggested_labels[place] for place in places],
            judged_labels=[self.judged_labels[place] for place in places],
            similar=[self.similar[place] for place in places],
            suggestion_confidence=self.suggestion_confidence[places],
        )


def audit(
    titles: Column,
    labels: Column,
    *,
    brand: Column | None = None,
    also: Sequence[Column] = (),
    group: Column | None = None,
    categories: Column | None = None,
    flag_above: float = FLAG_ABOVE,
    encoder: str | None = AUTO,
    use_names: bool = True,
    random_state: int = 0,
) -> Audit:
    """Judge each label by the categories' names, and by models that never saw the product's line.

    `brand` and the columns in `also` are evidence. Rows that share a value of `group` are one
    product. `categories` lists the allowed labels. `encoder=None` is the fast setting, with nothing
    to download. `use_names=False` keeps the categories' names from counting as evidence.
    """
    catalogue = Catalogue.check(titles, labels, categories, brand=brand, also=also, group=group)
    embed = embedder(choose_encoder(encoder, catalogue.labelled.titles))
    judgement = judge(catalogue, embed, use_names, random_state)
    return audit_products(catalogue, judgement, flag_above).take(catalogue.of_row)


def judge(catalogue: Catalogue, embed: Embed | None, use_names: bool, seed: int) -> Judgement:
    labelled, owners, embed = catalogue.labelled, catalogue.owners, embed and remembering(embed)
    details = [catalogue.products[owner].details for owner in owners]
    training = RobustTraining(labelled, embed, RobustSettings(use_names=use_names), seed, details)
    ones, shape = np.ones(len(owners)), (len(catalogue.products), labelled.classes)
    listed = sparse.csr_matrix((ones, (owners, labelled.labels)), shape)
    stands_for = sparse.csr_matrix((ones, (training.examples.of_row, np.arange(len(owners)))))
    return Judgement.of(training, catalogue.taxonomy, embed, stands_for @ listed[owners])


def audit_products(
    catalogue: Catalogue,
    judgement: Judgement,
    flag_above: float = FLAG_ABOVE,
    settled: Collection[tuple[str, str]] = (),
) -> Audit:
    """An entry for each product. A person has `settled` some pairs of a product's key and label."""
    examples, rivals = judgement.training.examples, judgement.evidence.rivals
    products, classes, labels = catalogue.products, catalogue.classes, examples.labels
    kept = {(key, label_key(label)) for key, label in settled}

    def is_settled(place: int, label: Any) -> bool:
        name = "" if label is None else str(label)
        return bool(kept) and (products[place].key, label_key(name)) in kept

    def shown(nearest: Integers) -> Similar:
        real = (one for one in nearest if one != NO_EXAMPLE)
        return tuple((examples.titles[one], classes[labels[one]]) for one in real)

    suspicion, worst = np.zeros(len(products)), {}
    for place, example in zip(catalogue.owners.tolist(), examples.of_row.tolist(), strict=True):
        if doubt := judgement.suspicion[example]:
            doubt *= not is_settled(place, classes[labels[example]])
            if doubt >= suspicion[place]:
                suspicion[place], worst[place] = doubt, example
    # Scaled under the cut, so that products off sale do not crowd out live ones.
    suspicion[[product.archived for product in products]] *= flag_above

    judged = _labels_to_replace(catalogue)
    suggested: list[Any] = [None] * len(products)
    similar: list[Similar] = [()] * len(products)
    confidence, if_wrong = np.zeros(len(products)), judgement.chance("rival", rivals.terms)
    for place, example in worst.items():
        judged[place] = suggested[place] = classes[labels[example]]
        confidence[place] = 1 - suspicion[place]
        if suspicion[place] > flag_above and not judgement.evidence.excused[example]:
            suggested[place] = classes[rivals.classes[example]]
            confidence[place] = suspicion[place] * if_wrong[example]
        if suspicion[place] > min(flag_above, _WORTH_A_REASON):
            similar[place] = shown(rivals.neighbours.examples[example])

    homeless = [place for place, one in enumerate(products) if one.title and place not in worst]
    for block in (homeless[start : start + BLOCK] for start in range(0, len(homeless), BLOCK)):
        titles = [_with_former_category(products[place], catalogue) for place in block]
        homes = judgement.homes(titles, [products[place].details for place in block])
        found = homes.classes, judgement.chance("home", homes.terms), homes.neighbours.examples
        for place, home, chance, nearest in zip(block, *found, strict=True):
            if is_settled(place, judged[place]):
                suggested[place], confidence[place] = judged[place], 1
            elif chance >= NOTHING_FITS:
                suggested[place], confidence[place] = classes[home], chance
                similar[place] = shown(nearest)

    share, low, high = wrong_share(suspicion)
    faults = _faults(catalogue, judgement.evidence)
    return Audit(
        suspicion, suggested, share, (low, high), judged, similar, faults, flag_above, confidence
    )


def _with_former_category(product: Product, catalogue: Catalogue) -> str:
    """A category that is no longer allowed still says what the product is."""
    gone = (
        one for one in product.categories if catalogue.set_aside.get(one) == FaultKind.NOT_ALLOWED
    )
    return " ".join([product.title, *(levels(name)[-1] for name in gone)])


def _labels_to_replace(catalogue: Catalogue) -> list[Any]:
    """What a suggestion would take the place of. Where a shop has lists, a collection can stay."""
    has_lists = any(len(product.categories) > 1 for product in catalogue.products)
    staying = (FaultKind.COLLECTION, FaultKind.BRAND) if has_lists else ()
    going = (
        [name for name in product.categories if catalogue.set_aside.get(name) not in staying]
        for product in catalogue.products
    )
    return [catalogue.spell(names[0]) if names else None for names in going]


def _faults(catalogue: Catalogue, found: Evidence) -> list[Fault]:
    """By kind, and the largest first."""
    names = catalogue.labelled.categories
    mixed = {names[label]: FaultKind.CATCH_ALL for label in np.flatnonzero(~found.is_kind)}
    listed = [(kind, name, "") for name, kind in (mixed | catalogue.set_aside).items()]
    listed += [(FaultKind.DUPLICATE, names[one], names[other]) for one, other in twins(names)]
    listed += [
        (FaultKind.OVERLAP, names[one.first], names[one.second])
        for one in found.overlaps
        # Men > Tees and Women > Tees differ in something that titles need not say.
        if levels(names[one.first])[-1] != levels(names[one.second])[-1]
    ]
    members, spell = members_of(catalogue.products), catalogue.spell
    faults = [
        Fault(kind, str(spell(name)), len(members[name]), str(spell(other)))
        for kind, name, other in listed
    ]
    return sorted(faults, key=lambda fault: (list(FaultKind).index(fault.kind), -fault.products))
