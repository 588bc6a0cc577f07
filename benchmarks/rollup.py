"""How well hospitals and institutes are counted under their universities, and countries read.

python benchmarks/rollup.py --model MODEL --data FOLDER [--errors]

MODEL is built from FOLDER's ror-data.zip, and FOLDER also holds complete.csv and wild.csv.
"""

import argparse
import csv
import random
from pathlib import Path

from wildtext import Matcher
from wildtext.papers.countries import address_countries
from wildtext.papers.hierarchy import Hierarchy

# Model-labelled, from the two names and the country. These are the positions, in the seeded sample
# of links, of the components: units that the university owns or runs, or its own university
# hospital. The rule was designed on the first 200 links, and the next 200 were held out.
COMPONENTS = """
1 5 6 8 12 15 16 19 22 26 32 36 47 54 57 67 70 71 75 84 95 100 107 115 119 120 121 122 124 130 134
137 141 152 158 165 173 181 182 183 185 187 194 196
208 212 217 220 222 225 226 228 234 238 245 247 255 260 268 273 274 278 287 289 291 293 295 297 309
315 317 318 322 323 324 326 330 337 340 352 353 354 357 363 364 366 368 378 381 387 389 397 399
"""
LINKS = 3581  # in the registry that the positions refer to
PARTS = {"design": range(200), "held out": range(200, 400)}
SOURCES = ("wos", "pubmed", "wild:random")


def related_links(matcher: Matcher) -> list[tuple[str, str]]:
    """The `related` links from an active record that does not teach to one of its country's that
    does, in a seeded order."""
    columns = matcher.registry.select(["id", "status", "types", "country", "related"])
    records = {row["id"]: row for row in columns.to_pylist()}
    teaching = {id: row["country"] for id, row in records.items() if "education" in row["types"]}
    links = sorted(
        (id, other)
        for id, row in records.items()
        if row["status"] == "active" and id not in teaching
        for other in row["related"]
        if teaching.get(other) == row["country"]
    )
    if len(links) != LINKS:
        raise SystemExit(f"the labels are for a registry with {LINKS} such links, not {len(links)}")
    random.Random(0).shuffle(links)
    return links


def score_links(matcher: Matcher, hierarchy: Hierarchy) -> None:
    links, components = related_links(matcher), set(map(int, COMPONENTS.split()))
    for part, positions in PARTS.items():
        tops = {at: [hierarchy.place([id])[0].top for id in links[at]] for at in positions}
        found = {at for at, (unit, university) in tops.items() if unit == university}
        wanted = components.intersection(positions)
        print(
            f"links, {part}: {len(wanted)} of {len(positions)} are components; the rule counts "
            f"{len(found)}, {len(found & wanted)} of them rightly"
        )


def score_addresses(
    matcher: Matcher, hierarchy: Hierarchy, rows: list[dict[str, str]], show_errors: bool
) -> None:
    """On addresses of hospitals: the universities that the labels name or allow, against ours."""

    def universities(ids: list[str]) -> set[str]:
        tops = {
            hierarchy.place([id])[0].top for id in ids if hierarchy.institutions.get(id).teaches
        }
        return {top for top in tops if hierarchy.institutions.get(top).teaches}

    hospitals = wanted = matched = counted = added = supported = 0
    for row, result in zip(rows, matcher.match(row["text"] for row in rows), strict=True):
        named, allowed = (labelled_ids(matcher, row[name]) for name in ("ror_ids", "allowed_ids"))
        if not any(hierarchy.institutions.get(id).is_healthcare for id in named):
            continue
        ids = [match.id for match in result.matches]
        truth, before = universities(named + allowed), universities(ids)
        after = universities([placement.top for placement in hierarchy.place(ids, row["text"])])
        hospitals, wanted = hospitals + 1, wanted + len(truth)
        matched, counted = matched + len(before & truth), counted + len(after & truth)
        added, supported = added + len(after - before), supported + len((after - before) & truth)
        for id in (truth ^ after) if show_errors else ():
            name = hierarchy.institutions.get(id).name
            print("   ", "missed" if id in truth else "unlabelled", name, "|", row["text"][:200])
    print(
        f"{hospitals} addresses of hospitals have {wanted} universities in their labels: {matched} "
        f"are matched, {counted} counted; the roll-up adds {added}, {supported} of them labelled"
    )


def score_countries(matcher: Matcher, rows: list[dict[str, str]]) -> None:
    printed = [(row, codes.split("|")) for row in rows if (codes := address_countries(row["text"]))]
    pairs = [
        (set(codes), set(matcher.records(ids)["country"].to_pylist()))
        for row, codes in printed
        if (ids := labelled_ids(matcher, row["ror_ids"]))
    ]
    print(
        f"a country is read in {len(printed)} of {len(rows)} addresses; it is a labelled "
        f"institution's in {sum(bool(own & theirs) for own, theirs in pairs)} of {len(pairs)}"
    )


def labelled_ids(matcher: Matcher, cell: str) -> list[str]:
    return [found for id in cell.split("|") if id and (found := matcher.resolve(id))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sources", nargs="+", default=SOURCES)
    parser.add_argument("--errors", action="store_true", help="list the addresses that differ")
    arguments = parser.parse_args()
    matcher = Matcher.load(arguments.model)
    hierarchy = Hierarchy(matcher)
    score_links(matcher, hierarchy)
    rows = []
    for name in "complete.csv", "wild.csv":
        with (arguments.data / name).open(encoding="utf-8", newline="") as file:
            rows += csv.DictReader(file)
    for source in arguments.sources:
        print(f"\n{source}")
        own = [row for row in rows if row["source"] == source]
        score_addresses(matcher, hierarchy, own, arguments.errors)
        score_countries(matcher, own)


if __name__ == "__main__":
    main()
