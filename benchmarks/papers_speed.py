"""`wildtext papers` on synthetic Web of Science records, against `match` on their addresses.

python benchmarks/papers_speed.py --model MODEL [--records 10000 100000] [--out FILE.csv]
"""

import argparse
import csv
import random
import string
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

from process_tree import measure

from wildtext import Matcher

WILDTEXT = [sys.executable, "-c", "from wildtext.cli.app import main; main()"]
RECORDS_A_FILE = 1000  # the most that Web of Science exports at once
UNITS = ("Dept", "Sch", "Inst", "Fac", "Div", "Lab", "Ctr")
FIELDS = ("Phys", "Chem", "Biol", "Med", "Math", "Surg", "Neurol", "Econ", "Psychol", "Comp Sci")
SHORT = {"University": "Univ", "Institute": "Inst", "Hospital": "Hosp", "National": "Natl"}


class Records:
    """Full records with references: about 6 authors and 3 addresses each, a few places common."""

    def __init__(self, model: Path) -> None:
        self.random = random.Random(0)
        columns = Matcher.load(model).registry.select(["name", "city", "country", "types"])
        places = [row for row in columns.to_pylist() if row["city"]]
        self.random.shuffle(places)
        self.places = sorted(places, key=lambda row: "education" not in row["types"])
        self.weights = list(accumulate(1 / (rank + 30) for rank in range(len(places))))
        self.words = [self.word() for _ in range(20_000)]
        self.abstract = " ".join(self.words[:150])
        self.references = "\n   ".join(
            f"{word} A, 2001, J INVENT EX, V7, P1, DOI 10.5555/{word}" for word in self.words[:35]
        )
        self.addresses: dict[str, None] = {}

    def word(self) -> str:
        return "".join(self.random.choices(string.ascii_lowercase, k=7)).title()

    def address(self) -> str:
        (place,) = self.random.choices(self.places, cum_weights=self.weights)
        words = [word for word in place["name"].split() if word not in ("of", "The", "and")]
        name = " ".join(SHORT.get(word, word) for word in words)
        unit = f"{self.random.choice(UNITS)} {self.random.choice(FIELDS)}"
        text = f"{name}, {unit}, {place['city']}, {place['country']}"
        self.addresses[text] = None
        return text

    def record(self, number: int) -> str:
        pick = self.random
        names = [", ".join(pick.sample(self.words, 2)) for _ in range(pick.randint(1, 11))]
        places = [self.address() for _ in range(pick.randint(1, 5))]
        groups = [names[i :: len(places)] or names[:1] for i in range(len(places))]
        short = [name[: name.index(",") + 3] for name in names]
        fields = {
            "PT": ["J"],
            "AU": short,
            "AF": names,
            "TI": [" ".join(pick.sample(self.words, 11))],
            "SO": [f"JOURNAL OF {self.words[number % 500].upper()}"],
            "DT": ["Article" if number % 10 else "Review"],
            "AB": [self.abstract],
            "C1": [f"[{'; '.join(g)}] {text}." for g, text in zip(groups, places, strict=True)],
            "RP": [f"{short[0]} (corresponding author), {places[0]}."],
            "CR": [self.references],
            "TC": [str(number % 40)],
            "PU": ["EXAMPLE PRESS"],
            "PY": [str(2025 - int(pick.triangular(0, 15, 0)))],
            "DI": [f"10.5555/synthetic.{number}"],
            "UT": [f"WOS:{number:015}"],
        }
        return "".join(f"{tag} " + "\n   ".join(v) + "\n" for tag, v in fields.items()) + "ER\n\n"


def write_inputs(folder: Path, model: Path, count: int) -> int:
    records = Records(model)
    (folder / "exports").mkdir()
    for start in range(0, count, RECORDS_A_FILE):
        body = "".join(map(records.record, range(start, min(count, start + RECORDS_A_FILE))))
        text = f"FN Clarivate Analytics Web of Science\nVR 1.0\n{body}EF"
        (folder / "exports" / f"savedrecs{start:07}.txt").write_text(text, encoding="utf-8-sig")
    with (folder / "addresses.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([text] for text in ["affiliation", *records.addresses])
    return len(records.addresses)


def compare(model: Path, count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder, options = Path(name), ["--model", str(model), "--out"]
        addresses = write_inputs(folder, model, count)
        # Once beforehand, so that neither pays for compiling.
        (folder / "one.txt").write_text("Univ Oslo, Dept Phys, Oslo, Norway\n")
        measure([*WILDTEXT, "match", "one.txt", *options, "one.csv"], folder)
        match = measure([*WILDTEXT, "match", "addresses.csv", *options, "match.csv"], folder)
        papers = measure([*WILDTEXT, "papers", "exports", *options, "papers.csv"], folder)
    figures = {
        "records": count,
        "distinct_addresses": addresses,
        "match_seconds": match.seconds,
        "papers_seconds": papers.seconds,
        "ratio": papers.seconds / match.seconds,
        "match_cpu_seconds": match.cpu_seconds,
        "papers_cpu_seconds": papers.cpu_seconds,
        "cpu_ratio": papers.cpu_seconds / match.cpu_seconds,
        "papers_peak_gb": papers.peak_gb,
    }
    return {name: round(value, 2) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--records", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--out", type=argparse.FileType("w"), default=sys.stdout)
    arguments = parser.parse_args()
    rows = [compare(arguments.model.resolve(), count) for count in arguments.records]
    writer = csv.DictWriter(arguments.out, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
