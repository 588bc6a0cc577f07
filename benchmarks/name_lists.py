"""Lists of names with queries to find in them, from the real data and from synthetic variants."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

import name_sets
import pandas as pd
import pyarrow as pa

from wildtext.matcher.retrain.training_set import eighth
from wildtext.matcher.text.addresses import address
from wildtext.registry import registry_table
from wildtext.registry.ids import ROR_PREFIX
from wildtext.registry.labelled import LABELLED
from wildtext.registry.shapes import new_record

_LEGAL_FORMS = ("Inc", "Inc.", "Ltd", "Limited", "LLC", "Corp", "Corporation", "Co", "Company")
_DEDUPLICATED = {"abt_buy", "goods", "firms", "ledger", "sponsors", "Museum", "GovernmentAgency"}
_DEDUPLICATED |= {"PoliticalParty", "SoccerTournament", "Noble"}
_SHORTENED = {"lobby", "abt_buy", "goods", "firms", "ledger", "sponsors", "addresses", "Museum"}
_SHORTENED |= {"synonyms", "Magazine", "Venue"}
_NOTES = ("Group", "Holdings", "International", "(UK)", "USA", "- accounts", "#1042", "Europe")


class NameList(NamedTuple):
    name: str
    kind: str  # the lists of a kind are held out together
    master: pd.DataFrame  # id, name, aliases (a list), and perhaps place
    labelled: pd.DataFrame  # text, ids (a list)
    queries: pd.DataFrame  # text, ids, and perhaps address; no ids where the entity is not listed

    def registry(self):
        return registry_table(
            new_record(row["id"], row["name"], aliases=row["aliases"], place=row.get("place"))
            for row in self.master.to_dict("records")
        )

    def examples(self):
        return pa.Table.from_pylist(self.labelled.assign(count=1).to_dict("records"), LABELLED)


def read(path):
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    for column in {"ids", "aliases"}.intersection(table.columns):
        table[column] = [
            [x for x in cell.split("|") if x not in ("", "none")] for cell in table[column]
        ]
    return table


def given(data, name):
    parts = (read(data / "names" / name / f"{part}.csv") for part in NameList._fields[2:])
    return NameList(name, name, *parts)


def wikipedia(data) -> Iterator[NameList]:
    """Auto-FuzzyJoin's tasks, each with at most 250 queries. A list of over 2,800 titles is cut
    to their entities and others at random, 1,500 in all."""
    masters, queries = (read(data / f"names/autofj/{p}.csv.gz") for p in ("master", "queries"))
    for number, (task, master) in enumerate(masters.groupby("task")):
        own = queries[queries["task"] == task].sample(frac=1, random_state=0)[:250]
        master = master.sample(frac=1, random_state=0).assign(aliases=[[]] * len(master))
        if len(master) > 2800:
            is_other = ~master["id"].isin(own["ids"].explode())
            master = master.iloc[is_other.argsort(kind="stable")][:1500]
        yield NameList(task, f"wikipedia {number % 3}", master, own[:0], own)


def without_some(names, share):
    """The list without a share of its entities, whose queries then name nothing."""
    master = names.master.sample(frac=1 - share, random_state=1)
    listed = set(master["id"])
    labelled, queries = (
        table.assign(ids=[[id for id in ids if id in listed] for ids in table["ids"]])
        for table in (names.labelled, names.queries)
    )
    labelled = labelled[labelled["ids"].map(bool).astype(bool)]
    return names._replace(master=master, labelled=labelled, queries=queries)


def from_rows(name, kind, rows, classes, queries, labelled=0, as_aliases=False):
    """From rows of `text` and `label`: some are queries, and others are labelled or aliases."""
    rows = name_sets.some_classes(rows, classes).drop_duplicates("text")
    rows = rows.assign(ids=rows["label"].map(lambda label: [label]))
    labels, others = rows["label"].unique(), rows[queries:]
    aliases = others.groupby("label")["text"].agg(list) if as_aliases else {}
    master = pd.DataFrame({"id": labels, "name": labels})
    master["aliases"] = [aliases.get(label, []) for label in labels]
    return without_some(NameList(name, kind, master, others[:labelled], rows[:queries]), 0.18)


def other_names(data, kinds, fewest):
    """ROR's aliases in ASCII, labelled with the main name, for records with `fewest` of them."""
    records = name_sets.registry(data)
    records = records[records["types"].map(lambda types: not kinds.isdisjoint(types))]
    rows = pd.DataFrame({"text": records["aliases"], "label": _plain(records["name"])})
    rows = rows.explode("text").dropna().drop_duplicates()
    rows = rows[rows["text"].map(str.isascii) & (rows["text"] != rows["label"])]
    return rows[rows.groupby("label")["text"].transform("size") >= fewest]


def organisations(data, name, sources, count, others):
    """Model-labelled strings of some sources, against their records and some companies."""
    strings = pd.read_csv(data / "institutions/complete.csv", dtype=str, keep_default_na=False)
    strings = strings[strings["source"].str.match(sources)].sample(frac=1, random_state=0)[:count]
    queries = strings.assign(ids=strings["ror_ids"].str.findall(r"\w+"))[["text", "ids"]]
    records = name_sets.registry(data)
    records = records.assign(id=records["id"].str[-9:], name=_plain(records["name"]))
    firms = records[records["types"].map(lambda types: "company" in types)]
    named = records[records["id"].isin(queries["ids"].explode())]
    master = pd.concat([named, firms.sample(others, random_state=0)]).drop_duplicates("id")
    master["aliases"] = [[*row.aliases[:2], *row.acronyms[:1]] for row in master.itertuples()]
    names = NameList(name, name, master[["id", "name", "aliases"]], queries[:0], queries)
    return without_some(names, 0.15)


def ledger(data):
    """Synthetic: company names as clerks type them."""
    draw = random.Random(0)
    names = read(data / "names/lobby/master.csv")["name"].sample(500, random_state=0)
    firms = other_names(data, {"company"}, 1)["label"].drop_duplicates()
    names = [*names, *firms.sample(700, random_state=0)]
    rows = [(typed(name, draw), name) for name in names for _ in range(2)]
    return from_rows(
        "ledger", "synthetic", pd.DataFrame(rows, columns=["text", "label"]), 1200, 1000, 500
    )


def branches(data):
    """Synthetic: firms that share a name, which only a city or a country tells apart."""
    draw, records = random.Random(0), name_sets.registry(data)
    firms = records[
        records["types"].map(lambda types: "company" in types) & (records["city"] != "")
    ]
    firms = firms.assign(name=_plain(firms["name"])).sample(frac=1, random_state=0)
    shared = firms["name"][firms["name"].duplicated()].unique()[:200]
    firms = pd.concat([firms[firms["name"].isin(shared)], firms[:500]]).drop_duplicates("id")
    places = [{"name": row.city, "country_code": row.country} for row in firms.itertuples()]
    master = firms[["id", "name"]].assign(aliases=[[]] * len(firms), place=places)
    rows = []
    for row in firms.sample(600, random_state=0).itertuples():
        text = draw.choice([row.name, row.name, typed(row.name, draw)])
        where = address(*draw.choice([(row.city, ""), ("", row.country), (row.city, row.country)]))
        rows.append(
            (
                *draw.choice([(text, where), (text, where), (f"{text}, {where}", ""), (text, "")]),
                [row.id],
            )
        )
    queries = pd.DataFrame(rows, columns=["text", "address", "ids"])
    return without_some(NameList("branches", "synthetic", master, queries[:0], queries), 0.1)


def typed(name, draw):
    """A name with one or two of the changes that ledgers and forms make."""
    words = name.split()
    for change in draw.sample(range(7), draw.choice([1, 2, 2])):
        at = draw.randrange(len(words))
        word = words[at]
        if change <= 1:
            words = [
                *words[: 1 if len(words) > 1 else 0],
                *(_shortened(w, draw) for w in words[len(words) > 1 :]),
            ]
        elif change == 2:
            words = [w for w in words if w not in _LEGAL_FORMS] + [draw.choice(_LEGAL_FORMS)]
        elif change == 3 and len(word) > 4:
            cut = draw.randrange(1, len(word) - 1)
            slips = ("", word[cut] * 2, draw.choice("aeinrst"))
            words[at] = word[:cut] + draw.choice(slips) + word[cut + 1 :]
        elif change == 4 and len(words) > 2:
            words.pop()
        elif change == 5:
            words.append(draw.choice(_NOTES))
        else:
            sign = draw.choice([".", "-", " "])
            words = [sign.join(w) if w.isupper() and len(w) < 5 else w for w in words]
    text = " ".join(words).replace(" and ", draw.choice([" and ", " & "]))
    return draw.choice([text, text.upper()])


def _shortened(word, draw):
    if len(word) < 7 or draw.random() < 0.3:
        return word
    bare = word[0] + re.sub("[aeiou]", "", word[1:])
    return draw.choice(
        [word[: draw.choice([3, 4, 5])], bare[:5], bare[:3] + bare[-1], bare[:2] + bare[-1]]
    )


def _plain(names):
    return names.str.replace(r" \(.*\)$", "", regex=True)


def all_lists(data) -> Iterator[NameList]:
    """PriceRunner's phones, cameras and kitchen goods are not here: they only test."""
    yield from (given(data, name) for name in ("lobby", "abt_buy", "jobs"))
    yield from (without_some(names, 0.1) for names in wikipedia(data))
    goods = name_sets.pricerunner(data, "TVs", "CPUs", "Washing Machines", "Fridges")
    yield from_rows("goods", "goods", goods, 900, 800, 1200)
    firms = other_names(data, {"company"}, 1)
    yield from_rows("firms", "aliases", firms, 2000, 900, 600)
    bodies = other_names(data, {"nonprofit", "government", "archive", "healthcare", "other"}, 2)
    yield from_rows("synonyms", "aliases", bodies, 1400, 900, as_aliases=True)
    yield ledger(data)
    yield branches(data)
    yield organisations(data, "sponsors", "company|funder|unregistered", 900, 300)
    yield organisations(data, "addresses", "dev|pubmed|wos", 900, 300)
    yield from_rows("schools", "addresses", name_sets.affiliations(data), 900, 900, 2200)


def short_lists(lists) -> Iterator[NameList]:
    """Samples of the lists, with their own queries and with strangers that share a word."""
    for names in lists:
        found = names.queries[names.queries["ids"].map(len) == 1]
        for size in (8, 25, 100) if names.name in _SHORTENED else ():
            ids = found["ids"].str[0].drop_duplicates().sample(size, random_state=size)
            master = names.master[names.master["id"].isin(ids)]
            words = {word for word in " ".join(master["name"]).lower().split() if len(word) > 3}
            is_listed = found["ids"].str[0].isin(ids)
            is_near = found["text"].map(
                lambda text, known=words: bool(known & {*text.lower().split()})
            )
            strangers = found[~is_listed & is_near][: is_listed.sum() // 2 + 12]
            queries = pd.concat([found[is_listed], strangers.assign(ids=[[]] * len(strangers))])
            yield NameList(f"short {names.name} {size}", names.kind, master, found[:0], queries)


def lookalikes(data):
    """Short tables of ROR's names that are neighbours in the alphabet, with synthetic variants."""
    draw, records = random.Random(0), name_sets.registry(data)
    is_firm = records["types"].map(lambda types: "company" in types)
    for chosen in (records[is_firm], records[~is_firm]):
        names = sorted({name for name in _plain(chosen["name"]) if name.isascii()})
        for _ in range(30):
            starts = draw.sample(range(len(names) - 4), draw.choice([3, 6, 12, 40]))
            own = [name for start in starts for name in names[start : start + draw.randint(1, 4)]]
            rows = [(typed(name, draw), name) for name in own if draw.random() < 0.4]
            rows = [*zip(own, own, strict=True), *rows]
            yield pd.DataFrame(rows, columns=["text", "group"]).drop_duplicates("text")


def registered_names(data):
    """ROR's names and aliases, by record in random order. A company's branches are one group."""
    records = name_sets.registry(data).sample(frac=1, random_state=0)
    rows = [(text, row.name) for row in records.itertuples() for text in (row.name, *row.aliases)]
    table = pd.DataFrame(rows, columns=["text", "group"]).drop_duplicates("text")
    return table.assign(group=_plain(table["group"]))


def all_duplicates(data, lists) -> Iterator[tuple[str, pd.DataFrame]]:
    """Tables of `text` and `group`, some of them from `all_lists`."""
    yield "lobby", read(data / "names/lobby/duplicates.csv")
    strings = pd.read_parquet(data / "institutions/train.parquet").sample(frac=1, random_state=0)
    strings = strings[
        strings["ror_ids"].map(lambda id: len(id) == 9 and eighth(ROR_PREFIX + id) == 0)
    ]
    yield "affiliations", strings.rename(columns={"ror_ids": "group"}).groupby("group").head(25)
    # Where a few entities are most of a list, their names are common words.
    is_giant = strings["ror_ids"].isin(strings["ror_ids"].value_counts().index[:3])
    yield "giants", strings[is_giant].rename(columns={"ror_ids": "group"})[:700]
    yield "registry", registered_names(data).tail(14_000)
    yield from (("lookalikes", table) for table in lookalikes(data))
    for names in lists:
        if names.name in _DEDUPLICATED:
            found = pd.concat([names.queries, names.labelled])
            found = found[found["ids"].map(len) == 1].assign(group=lambda rows: rows["ids"].str[0])
            listed = names.master.rename(columns={"name": "text", "id": "group"})
            rows = pd.concat([listed[["text", "group"]], found[["text", "group"]]])
            yield names.name, rows.drop_duplicates("text")


def pairwise(truth, group):
    """Precision, recall and F1 over the pairs of strings that share a group."""

    def pairs(*keys):
        sizes = pd.DataFrame(dict(enumerate(map(list, keys)))).value_counts()
        return int((sizes * (sizes - 1) // 2).sum())

    right, proposed, wanted = pairs(truth, group), pairs(group), pairs(truth)
    return {
        "precision": right / max(proposed, 1),
        "recall": right / wanted,
        "f1": 2 * right / (proposed + wanted),
    }
