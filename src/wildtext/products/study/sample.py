"""Invented product titles, with a real catalogue's skew, repeats and look-alike categories."""

from random import Random

from wildtext.products.study.sets import Labelled

# For each category: what its products are called, and what is said of them. Neighbours overlap.
_CATEGORIES = {
    "Shirts": ("shirt|polo|tee|blouse|top", "cotton|slim fit|striped|long sleeve|linen"),
    "Phones": ("phone|smartphone|handset|mobile", "64gb|128gb|dual sim|unlocked|5g|oled"),
    "Shoes": ("shoes|trainers|boots|sandals|loafers", "leather|running|lace up|slim fit|suede"),
    "Fridges": ("fridge|refrigerator|larder|cooler", "frost free|built in|240l|tall|steel"),
    "Tablets": ("tablet|slate|pad|reader", "64gb|128gb|wifi|10 inch|oled|stylus"),
    "Freezers": ("freezer|chest freezer|icebox|cooler", "frost free|built in|180l|upright"),
    "Phone Cases": ("phone case|cover|sleeve|bumper", "leather|silicone|flip|clear|magnetic"),
    "Kettles": ("kettle|teapot|water boiler", "steel|cordless|1.7l|rapid boil|glass"),
    "Watches": ("watch|chronograph|smartwatch", "steel|leather|oled|quartz|waterproof"),
    "Tents": ("tent|shelter|canopy", "waterproof|2 person|pop up|dome|ultralight"),
}
_SYLLABLES = ("ar", "bel", "cor", "dun", "el", "fen", "gal", "ix", "lo", "mar", "nov", "ta", "vo")
_FILLERS = ("black", "white", "blue", "red", "grey", "new", "classic", "pro", "mini", "2 pack")


def generate_products(rows: int, seed: int) -> Labelled:
    random = Random(seed)
    names = list(_CATEGORIES)
    all_brands = ["".join(random.choices(_SYLLABLES, k=3)).title() for _ in range(40)]
    brands = {name: random.sample(all_brands, 8) for name in names}
    shares = [1 / rank for rank in range(1, len(names) + 1)]
    categories = random.choices(names, shares, k=rows)
    titles: list[str] = []
    latest: dict[str, str] = {}
    for category in categories:
        if category not in latest or random.random() > 0.1:
            latest[category] = _title(category, brands[category], random)
        titles.append(latest[category])
    return titles, categories


def _title(category: str, brands: list[str], random: Random) -> str:
    nouns, features = (choices.split("|") for choices in _CATEGORIES[category])
    parts = [
        random.choice(brands),
        f"{random.choice('ABKMRX')}{random.randrange(10, 999)}",
        *random.sample(features, random.randint(1, 2)),
        # Some sellers never say what the thing is.
        *([random.choice(nouns)] if random.random() < 0.9 else []),
        *random.sample(_FILLERS, random.randint(0, 2)),
    ]
    return " ".join(parts)
