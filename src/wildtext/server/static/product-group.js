// One row of the product page: like products with one category and one suggestion, decided together.

import { findCategories } from "./category-picker.js";
import { clone, create } from "./page.js";
import { attachPicker } from "./picker.js";

const percent = (share) => `${Math.floor(100 * share)}%`;

export class ProductGroup {
  // `page` is what all groups share: `decisions`, `list`, `categories()` and `refresh()`.
  #page;
  #unticked = new Set();
  #settledBefore = "";

  // In a spot check every product needs an answer, and the audit's opinion is hidden so as not to sway it.
  constructor(products, page, { isSpotCheck = false } = {}) {
    const [{ category }] = products;
    Object.assign(this, { products, category, isSpotCheck, keys: products.map(({ key }) => key) });
    this.#page = page;
  }

  titleOf(key) {
    return this.products.find((product) => product.key === key).title;
  }

  // An unflagged product gets one only once the decisions have raised it, lest a stray Enter move it.
  get suggestion() {
    const [{ key, suggestion, rival }] = this.products;
    return this.isSpotCheck ? "" : suggestion || (this.#isRaised(key) ? rival : "");
  }

  get undecided() {
    return this.products.filter(({ key }) => !this.#verdict(key));
  }

  get toCheck() {
    return this.undecided.filter((product) => this.isSpotCheck || product.asks || this.#isRaised(product.key));
  }

  get open() {
    return this.toCheck.length > 0;
  }

  // That of its most suspect undecided product, given the decisions so far.
  get suspicion() {
    const ranked = this.#page.decisions.state.suspicion ?? {};
    return Math.max(-1, ...this.undecided.map(({ key, suspicion }) => ranked[key] ?? suspicion));
  }

  render() {
    this.row = clone("row");
    this.#part("members").append(...this.products.map((product, place) => this.#memberElement(product, place)));
    this.#part("from").textContent = this.category || "no category";
    this.#part("similar").append(
      ...(this.isSpotCheck ? [] : this.products[0].similar).map(([title, category]) =>
        create("li", { textContent: `Like “${title}”, in ${category}` }),
      ),
    );
    this.#part("accept").onclick = () => this.#decide("accept", this.suggestion);
    this.#part("reject").onclick = () => this.#decide("reject", "");
    this.#part("clear").onclick = () => this.#page.decisions.clear(this.keys);
    attachPicker(this.row, this.#page.list, (typed) =>
      findCategories(this.#page.categories(), typed).map(({ category, ...shown }) => ({
        ...shown,
        actions: [{ run: () => (category === this.category ? this.#decide("reject", "") : this.#decide("change", category)) }],
      })),
    );
    return this.row;
  }

  refresh() {
    this.#tickTheUndecided();
    this.products.forEach(({ key }, place) => {
      const member = this.#part("members").children[place];
      member.querySelector("input").checked = !this.#unticked.has(key);
      member.querySelector(".verdict").textContent = this.#entries(key).map(describe).join("; ");
    });
    const [ticked, isDone] = [this.ticked.length, !this.undecided.length];
    const howMany = this.products.length > 1 ? ` ${ticked}` : "";
    const targets = new Set(this.keys.map((key) => this.#verdict(key)?.new_label));
    const target = isDone ? (targets.size === 1 && [...targets][0]) || "" : this.suggestion;
    this.row.dataset.state = isDone ? "reviewed" : this.open ? "doubtful" : "sure";
    this.#part("badge").textContent = isDone ? "reviewed" : this.#standing();
    this.#part("to").textContent = target;
    this.#part("from").classList.toggle("left", isDone && Boolean(target));
    this.#part("accept").textContent = `Accept${howMany}`;
    this.#part("accept").disabled = !this.suggestion || !ticked;
    this.#part("accept").hidden = this.isSpotCheck;
    this.#part("reject").textContent = `${this.suggestion ? "Reject" : "Keep"}${howMany}`;
    this.#part("reject").disabled = !ticked;
    this.#part("clear").disabled = !this.keys.some((key) => this.#entries(key).length);
  }

  #standing() {
    if (this.isSpotCheck) return "Is it misfiled?";
    if (this.category) return this.suspicion > 0 ? `${percent(this.suspicion)} suspect` : "not judged";
    if (!this.suggestion) return "nothing fits";
    const least = Math.min(...this.undecided.map(({ confidence }) => confidence));
    return least ? `suggestion ${percent(least)} sure` : "not filed";
  }

  // After a decision on some, the ticks pass to those that are left.
  #tickTheUndecided() {
    const settled = this.keys.filter((key) => this.#verdict(key));
    if (settled.join() === this.#settledBefore) return;
    this.#settledBefore = settled.join();
    this.#unticked = new Set(settled.length < this.keys.length ? settled : []);
  }

  get ticked() {
    return this.products.filter(({ key }) => !this.#unticked.has(key));
  }

  #isRaised(key) {
    return Boolean(this.#page.decisions.state.raised?.[key]);
  }

  #entries(key) {
    return this.#page.decisions.of(key) ?? [];
  }

  #verdict(key) {
    return verdictOf(this.#page.decisions, key);
  }

  #decide(decision, new_label) {
    const differs = ({ key }) => this.#verdict(key)?.new_label !== new_label;
    decideProducts(this.#page.decisions, this.ticked.filter(differs), decision, () => new_label);
  }

  #part(name) {
    return this.row.querySelector(`.${name}`);
  }

  #memberElement({ key, id, title, rows, listed }, place) {
    const member = clone("member");
    const part = (selector) => member.querySelector(selector);
    const isAlone = this.products.length === 1;
    part("input").hidden = part("input").disabled = isAlone;
    part("kbd").hidden = isAlone || place >= 9;
    if (place < 9) part("kbd").textContent = part("input").dataset.keys = place + 1;
    part("input").onchange = ({ target }) => {
      this.#unticked[target.checked ? "delete" : "add"](key);
      this.#page.refresh();
    };
    part(".text").textContent = title;
    const facts = [id, rows > 1 && `${rows} rows`, listed !== this.category && listed];
    part(".where").textContent = facts.filter(Boolean).join(" · ");
    return member;
  }
}

// A product may also have decisions on its other categories, from earlier audits.
export const verdictOf = (decisions, key) => decisions.of(key)?.findLast(({ settles }) => settles);

// One action, which one undo takes back.
export function decideProducts(decisions, products, decision, labelOf) {
  const choices = products.map((product) => ({ key: product.key, decision, new_label: labelOf(product) }));
  const shown = choices.map(({ key, new_label }) => {
    const others = (decisions.of(key) ?? []).filter(({ settles }) => !settles);
    return [key, [...others, { new_label, settles: true }]];
  });
  if (choices.length) decisions.decide(choices, Object.fromEntries(shown));
}

function describe({ judged_label, new_label, settles }) {
  if (settles) return new_label ? `move to ${new_label}` : "keep";
  return new_label ? `earlier: move from ${judged_label || "no category"} to ${new_label}` : `earlier: keep in ${judged_label || "no category"}`;
}
