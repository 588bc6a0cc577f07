"""Rank a catalogue's products by how likely their category is to be wrong."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from wildtext.common.label_issues import FLAG_ABOVE
from wildtext.products.arrays import Floats, Integers, Mask, largest
from wildtext.products.catalogue.catalogue import Catalogue
from wildtext.products.catalogue.faults import Fault, FaultKind, members_of
from wildtext.products.catalogue.grouping import Product
from wildtext.products.catalogue.inputs import Column
from wildtext.products.catalogue.labels import levels
from wildtext.products.catalogue.taxonomy import twins
from wildtext.products.embeddings import DEFAULT_ENCODER, Embed, embedder
from wildtext.products.robust.neighbours import NO_EXAMPLE
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.training import RobustTraining

SIMILAR_SHOWN = 3
# Under this suspicion nobody asks why.
_WORTH_A_REASON = 0.05

# Titles with their labels.
Similar = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Audit:
    """What was found for each row, in the order given.

    A row with no title or no label cannot be judged: its suspicion is 0. With a title, it still
    gets a suggestion; without, None.
    """

    suspicion: Floats
    suggested_labels: list[Any]
    # The estimated share of wrong labels among the products that could be judged.
    wrong_share: float
    wrong_share_range: tuple[float, float] = (0.0, 1.0)
    # The label that the suspicion is of: the most suspect, if the product has several.
    judged_labels: list[Any] = field(default_factory=list)
    # The products that point to the suggested label.
    similar: list[Similar] = field(default_factory=list)
    # What is wrong with the categories themselves.
    faults: list[Fault] = field(default_factory=list)
    flag_above: float = FLAG_ABOVE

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
    encoder: str | None = DEFAULT_ENCODER,
    use_names: bool = True,
    random_state: int = 0,
) -> Audit:
    """Judge each label by models that saw neither the product, nor its variants, nor its range.

    `brand` and the columns in `also` are evidence. Rows that share a value of `group` are one
    product. `categories` lists the allowed labels. `encoder=None` is the fast setting, with nothing
    to download. `use_names=False` keeps the categories' names from counting as evidence.
    """
    catalogue = Catalogue.check(titles, labels, categories, brand=brand, also=also, group=group)
    embed = embedder(encoder)
    training = train_on(catalogue, embed, use_names, random_state)
    return audit_products(catalogue, training, embed, flag_above).take(catalogue.of_row)


def train_on(
    catalogue: Catalogue, embed: Embed | None, use_names: bool, seed: int
) -> RobustTraining:
    details = [catalogue.products[owner].details for owner in catalogue.owners]
    settings = RobustSettings(use_names=use_names)
    return RobustTraining(catalogue.labelled, embed, settings, seed, details, catalogue.taxonomy)


def audit_products(
    catalogue: Catalogue,
    training: RobustTraining,
    embed: Embed | None,
    flag_above: float = FLAG_ABOVE,
    confirmed: Collection[tuple[str, str]] = (),
) -> Audit:
    """An entry for each product. A person has `confirmed` some pairs of a key and a label."""
    found, examples, classes = training.findings, training.examples, catalogue.classes
    products, labels = catalogue.products, examples.labels

    def is_settled(place: int, label: Any) -> bool:
        return (products[place].key, "" if label is None else str(label)) in confirmed

    def shown(nearest: Integers) -> Similar:
        real = (one for one in nearest if one != NO_EXAMPLE)
        return tuple((examples.titles[one], classes[labels[one]]) for one in real)[:SIMILAR_SHOWN]

    suspicion, worst = np.zeros(len(products)), {}
    for place, example in zip(catalogue.owners.tolist(), examples.of_row.tolist(), strict=True):
        if found.is_kind[labels[example]]:
            doubt = found.issues.suspicion[example]
            doubt *= not is_settled(place, classes[labels[example]])
            if doubt >= suspicion[place]:
                suspicion[place], worst[place] = doubt, example
    # Scaled under the cut, so that products off sale do not crowd out live ones.
    suspicion[[product.archived for product in products]] *= flag_above

    judged = _labels_to_replace(catalogue)
    suggested: list[Any] = [None] * len(products)
    similar: list[Similar] = [()] * len(products)
    for place, example in worst.items():
        judged[place] = suggested[place] = classes[labels[example]]
        if suspicion[place] > flag_above:
            suggested[place] = classes[found.issues.rivals[example]]
        if suspicion[place] > min(flag_above, _WORTH_A_REASON):
            similar[place] = shown(found.similar[example])

    homeless = [place for place, one in enumerate(products) if one.title and place not in worst]
    asked = [products[place] for place in homeless]
    titles = [_with_former_category(product, catalogue) for product in asked]
    homes = training.suggest(titles, [product.details for product in asked], embed)
    for place, (label, nearest) in zip(homeless, homes, strict=True):
        suggested[place] = judged[place] if is_settled(place, judged[place]) else classes[label]
        similar[place] = shown(nearest)

    share = found.issues.wrong_share, found.issues.wrong_share_range
    faults = _faults(catalogue, training)
    return Audit(suspicion, suggested, *share, judged, similar, faults, flag_above)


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


def _faults(catalogue: Catalogue, training: RobustTraining) -> list[Fault]:
    """By kind, and the largest first."""
    names, found = catalogue.labelled.categories, training.findings
    mixed = {names[label]: FaultKind.CATCH_ALL for label in np.flatnonzero(~found.is_kind)}
    listed = [(kind, name, "") for name, kind in (mixed | catalogue.set_aside).items()]
    listed += [(FaultKind.DUPLICATE, names[one], names[other]) for one, other in twins(names)]
    listed += [
        (
            FaultKind.DUPLICATE if one.same else FaultKind.OVERLAP,
            names[one.first],
            names[one.second],
        )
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
