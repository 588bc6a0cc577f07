// One distinct string under review.

import { get } from "./api.js";
import { clone, create } from "./page.js";
import { attachPicker } from "./picker.js";

const LONG_TEXT_SHOWN = 300;

export class Affiliation {
  #decisions;
  #list;

  // `fields` are the string and wildtext's answer, as server/review/strings.py gives them.
  constructor(fields, unit, decisions, list) {
    Object.assign(this, fields, { unit, keys: [fields.key] });
    [this.#decisions, this.#list] = [decisions, list];
    this.matchable = !["empty", "too_long"].includes(this.status);
    if (!this.matchable) this.doubt = -1;
  }

  titleOf() {
    return this.text;
  }

  // `chosen` institutions, and the ids `shown` at the time: null for a line of --corrections.
  get decision() {
    return this.#decisions.of(this.key);
  }

  get chosen() {
    return this.decision?.chosen.map(({ id }) => id) ?? this.matched;
  }

  // The names in an earlier decision that does not hold for this registry.
  get lapsed() {
    return this.decision ? undefined : this.#decisions.state.lapsed?.[this.key];
  }

  // Whether a decision needs a second look: it has lapsed, or the matcher has found something new.
  get changed() {
    const shown = this.decision?.shown;
    const isNew = (id) => !shown.includes(id) && !this.chosen.includes(id);
    return Boolean(this.lapsed || (shown && this.matched.some(isNew)));
  }

  get open() {
    return this.changed || (this.doubtful && !this.decision);
  }

  render() {
    this.row = clone("row");
    this.#part("confirm").onclick = () => this.#decide(this.chosen);
    this.#part("none").onclick = () => this.#decide([]);
    this.#part("clear").onclick = () => this.#decisions.clear(this.keys);
    attachPicker(this.row, this.#list, (typed) => (typed ? this.#search(typed) : []));
    this.#part("actions").hidden = !this.matchable;
    this.#part("none").disabled = !this.matchable;
    this.#part("text").append(...this.#highlighted());
    const more = this.count > 1 ? ` and ${(this.count - 1).toLocaleString()} more` : "";
    this.#part("where").textContent = `${this.unit} ${this.first}${more}`;
    return this.row;
  }

  refresh() {
    const { decision, chosen } = this;
    for (const institution of decision?.chosen ?? []) this.#offer(institution);
    const shown = this.#part("options");
    while (shown.childElementCount < this.options.length) shown.append(this.#optionElement(shown.childElementCount));
    this.options.forEach(({ id }, place) => {
      shown.children[place].querySelector(".pick").ariaPressed = chosen.includes(id);
      shown.children[place].querySelector(".toggle").textContent = chosen.includes(id) ? "Remove" : "Add";
    });
    const state = this.open ? "doubtful" : decision ? "reviewed" : "sure";
    const isDisputed = this.disputed && !decision;
    const word = this.changed ? "changed since its review" : state;
    const verdict = isDisputed ? "differs by paper" : chosen.length ? word : `${word}: no institution`;
    this.row.dataset.state = this.matchable ? state : "skipped";
    this.#part("badge").textContent = this.matchable ? verdict : this.status.replace("_", " ");
    this.#part("note").textContent = this.#note();
    // With nothing marked, confirming would say "no institution" and remove the publishers' ids.
    this.#part("confirm").disabled = isDisputed || !this.matchable;
    this.#part("clear").disabled = !decision?.shown;
  }

  #note() {
    if (this.lapsed) return `Chosen in another registry: ${this.lapsed.join("; ") || "no institution"}.`;
    if (this.decision && !this.decision.shown) return "From the corrections that the server was started with.";
    if (this.disputed) return "Its papers give it different institutions. A decision here applies to them all.";
    return "";
  }

  #part(name) {
    return this.row.querySelector(`.${name}`);
  }

  #option(id) {
    return this.options.find((option) => option.id === id);
  }

  #offer(institution) {
    if (!this.#option(institution.id)) this.options.push(institution);
  }

  #decide(ids) {
    if (this.decision && !this.changed && JSON.stringify(ids) === JSON.stringify(this.chosen)) return;
    const { key, text, matched: shown } = this;
    const chosen = ids.map((id) => this.#option(id)).map(({ id, name, description }) => ({ id, name, description }));
    this.#decisions.decide([{ text, ids, shown }], { [key]: { chosen, shown } });
  }

  // A runner-up replaces the matches that rest on the same words. Any other pick stands alone.
  #pick({ id, evidence }) {
    const overlaps = (other) => evidence && other && (evidence.includes(other) || other.includes(evidence));
    const rivals = this.chosen.filter((other) => overlaps(this.#option(other).evidence));
    this.#put(id, rivals.length && !this.chosen.includes(id) ? rivals : this.chosen);
  }

  #put(id, replaced) {
    this.#decide([...this.chosen.filter((other) => other !== id && !replaced.includes(other)), id]);
  }

  #toggle({ id }) {
    this.#decide(this.chosen.includes(id) ? this.chosen.filter((other) => other !== id) : [...this.chosen, id]);
  }

  async #search(prefix) {
    const { result } = await get("reconcile/suggest/entity", { prefix });
    return result.map((institution) => ({
      label: institution.description ? `${institution.name} (${institution.description})` : institution.name,
      actions: this.#actionsFor(institution),
    }));
  }

  // Where the string names several institutions, adding comes first: it removes no right one.
  #actionsFor(institution) {
    const action = (name, replaced) => ({
      name,
      run: () => {
        this.#offer(institution);
        this.#put(institution.id, replaced);
      },
    });
    const others = this.chosen.filter((id) => id !== institution.id);
    const add = { ...action("Add", []), adds: true };
    if (!others.length) return [action("Choose", []), add];
    if (this.chosen.length === 1) return [action("Replace", others), add];
    return [add, action("Replace all", others)];
  }

  #optionElement(place) {
    const option = this.options[place];
    const { id, name, description, confidence, evidence = "", given } = option;
    const element = clone("option");
    const part = (selector) => element.querySelector(selector);
    if (place < 9) {
      part("kbd").textContent = part(".pick").dataset.keys = place + 1;
      part(".toggle").dataset.keys = `Shift+${place + 1}`;
    }
    part(".pick").onclick = () => this.#pick(option);
    part(".toggle").onclick = () => this.#toggle(option);
    part(".name").textContent = name;
    part(".place").textContent = [description, given && evidence].filter(Boolean).join(" · ");
    part(".id").textContent = id.replace(/^https:\/\//, "");
    part(".id").href = `reconcile/view?${new URLSearchParams({ id })}`;
    part(".evidence").textContent = given || evidence === name ? "" : evidence;
    const isScored = confidence !== undefined && !given;
    part("meter").value = confidence ?? 0;
    part("meter").style.visibility = isScored ? "" : "hidden";
    part(".confidence").textContent = isScored ? `${Math.floor(100 * confidence)}%` : "";
    return element;
  }

  // The string, with the words behind each match marked.
  #highlighted() {
    const { text } = this;
    if (this.status === "too_long") return [`${text.slice(0, LONG_TEXT_SHOWN)}…`];
    const spans = this.matched
      .map((id) => this.#option(id).evidence)
      .map((evidence) => [evidence ? text.indexOf(evidence) : -1, evidence.length])
      .sort(([a], [b]) => a - b);
    const nodes = [];
    let done = 0;
    for (const [start, length] of spans) {
      if (start < done) continue;
      nodes.push(text.slice(done, start), create("mark", { textContent: text.slice(start, start + length) }));
      done = start + length;
    }
    return [...nodes, text.slice(done)];
  }
}
