// The catalogue page: each product once, with its suggestion and the evidence for it.

import { get } from "./api.js";
import { Deck, clone, count, element, reporting, save, searchBox } from "./deck.js";

const CATEGORIES_SHOWN = 8;
const VERDICTS = { accept: "accepted", reject: "rejected", change: "changed" };

const deck = new Deck();
let [products, categories, total] = [[], [], 0];

class Product {
  // `made` is the person's decision, and is null until there is one.
  constructor(fields) {
    Object.assign(this, fields);
  }

  get open() {
    return this.asks && this.made === null;
  }

  render() {
    this.row = clone("row");
    const part = (name) => this.row.querySelector(`.${name}`);
    part("text").textContent = this.title;
    part("where").textContent = this.rows > 1 ? `${this.key} · ${this.rows} rows` : this.key;
    part("listed").textContent = this.listed === this.category ? "" : this.listed;
    part("from").textContent = this.category || "no category";
    part("similar").append(...this.similar.map(([title, category]) =>
      Object.assign(document.createElement("li"), { textContent: `Like “${title}”, in ${category}` }),
    ));
    part("accept").disabled = !this.suggestion;
    part("accept").onclick = () => this.#decide("accept", this.suggestion);
    part("reject").textContent = this.suggestion ? "Reject" : "Keep";
    part("reject").onclick = () => this.#decide("reject");
    part("undo").onclick = () => this.#decide(null);
    searchBox(this.row, deck, findCategories, ({ category }) =>
      category === this.category ? this.#decide("reject") : this.#decide("change", category),
    );
    this.#refresh();
    return this.row;
  }

  #decide(decision, new_label = "") {
    if (decision === (this.made?.decision ?? null) && new_label === (this.made?.new_label ?? "")) return;
    this.made = decision && { decision, new_label };
    if (new_label && !categories.includes(new_label)) categories.push(new_label);
    save({ key: this.key, title: this.title, decision, new_label });
    this.#refresh();
    summarise();
  }

  #refresh() {
    const part = (name) => this.row.querySelector(`.${name}`);
    const target = this.made ? this.made.new_label : this.suggestion;
    const suspicion = this.category ? `${Math.floor(100 * this.suspicion)}% suspect` : "not filed";
    this.row.dataset.state = this.made ? "reviewed" : this.asks ? "doubtful" : "sure";
    part("badge").textContent = this.made ? VERDICTS[this.made.decision] : suspicion;
    part("to").textContent = target;
    part("from").classList.toggle("left", Boolean(this.made && target));
    part("undo").disabled = !this.made;
  }
}

// The shop's categories with every word typed, the closest first; and last, what was typed.
function findCategories(typed) {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain(typed).split(/[\s>]+/);
  const begins = (category) => plain(category.split(" > ").at(-1)).startsWith(plain(typed));
  const found = categories
    .filter((category) => words.every((word) => plain(category).includes(word)))
    .sort((a, b) => begins(b) - begins(a) || a.length - b.length)
    .slice(0, CATEGORIES_SHOWN)
    .map((category) => ({ category, label: category }));
  const category = typed.split(">").map((name) => name.trim()).filter(Boolean).join(" > ");
  const isNew = category && !categories.some((known) => plain(known) === plain(category));
  return isNew ? [...found, { category, label: `New category: ${category}` }] : found;
}

function summarise() {
  const [open, decided] = [products.filter((p) => p.open), products.filter((p) => p.made)];
  element("summary").textContent =
    `Products ${total.toLocaleString()} · to check ${count(open)} · reviewed ${count(decided)}`;
}

reporting(async () => {
  const answer = await get("page/products");
  ({ categories, total } = answer);
  products = answer.products.map((fields) => new Product(fields));
  deck.show(products);
  summarise();
})();
