// What the picker lists on the product page: the shop's whole tree, or the categories that match.

const MATCHES_SHOWN = 50;
const SEPARATOR = " > ";

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const levels = (category) => category.split(SEPARATOR);

// Each result has its `category`, and a `label` and `depth` to show.
export function findCategories(categories, typed) {
  return typed ? matching(categories, typed) : tree(categories);
}

function tree(categories) {
  const known = new Set(categories);
  const order = (category) => plain(category).replaceAll(SEPARATOR, "\0");
  const depthOf = (names) => (known.has(names.slice(0, -1).join(SEPARATOR)) ? 1 + depthOf(names.slice(0, -1)) : 0);
  return [...known]
    .map((category) => [order(category), category])
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, category]) => {
      const depth = depthOf(levels(category));
      return { category, depth, label: depth ? levels(category).at(-1) : category };
    });
}

// Those with every word typed, the closest first; and last, what was typed, as a new category.
function matching(categories, typed) {
  const words = plain(typed).split(/[\s>]+/);
  const begins = (category) => plain(levels(category).at(-1)).startsWith(plain(typed));
  const found = [...new Set(categories)]
    .filter((category) => words.every((word) => plain(category).includes(word)))
    .sort((a, b) => begins(b) - begins(a) || a.length - b.length)
    .slice(0, MATCHES_SHOWN)
    .map((category) => ({ category, label: category }));
  const category = asTheShopSpellsIt(categories, typed);
  return category && !categories.includes(category) ? [...found, { category, label: `New category: ${category}` }] : found;
}

// So that "home>Teapots" goes under the shop's "Home", and makes no second one.
function asTheShopSpellsIt(categories, typed) {
  let path = "";
  for (const name of typed.split(">").map((level) => level.trim()).filter(Boolean)) {
    const longer = path ? `${path}${SEPARATOR}${name}` : name;
    path = categories.find((known) => plain(known) === plain(longer)) ?? longer;
  }
  return path;
}
