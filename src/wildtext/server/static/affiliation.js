// One distinct string under review.

import { get } from "./api.js";
import { clone, save, searchBox } from "./deck.js";

const SURE = Number(document.body.dataset.sure);
const RUNNER_UP_WORTH_A_LOOK = 0.2;

// The second click of a double click is no second decision.
const once = (action) => ({ detail }) => void (detail < 2 && action());

export class Affiliation {
  rowNumbers = [];

  // `decision` holds the ids that a person chose, and is null until they do.
  constructor(text, { status, matched, options, decision, changed }, deck, onDecision) {
    Object.assign(this, { text, status, matched, options, decision, changed, deck, onDecision });
    this.matches = options.filter(({ id }) => matched.includes(id));
    this.candidates = options.filter(({ id, confidence }) => !matched.includes(id) && confidence !== null);
    this.matchable = !["empty", "too_long"].includes(status);
  }

  get chosen() {
    return this.decision ?? this.matched;
  }

  get open() {
    return this.changed || (this.decision === null && this.doubtful);
  }

  get doubtful() {
    return (
      this.status === "none" ||
      this.matches.some((match) => match.confidence < SURE) ||
      this.candidates.some((candidate) => candidate.confidence >= RUNNER_UP_WORTH_A_LOOK)
    );
  }

  // The chance that the answer is wrong in some way: a false match or a missed one.
  get doubt() {
    if (!this.matchable) return -1;
    const chances = [...this.matches.map((m) => m.confidence), ...this.candidates.map((c) => 1 - c.confidence)];
    return 1 - chances.reduce((product, chance) => product * chance, 1);
  }

  // The result, with the person's decision in place of the matcher's.
  get answer() {
    const { status, matches, candidates, decision } = this;
    if (decision === null) return { status, matches, candidates };
    const certain = (id) => ({ ...this.#option(id), confidence: 1, evidence: "correction" });
    const decided = decision.length ? "matched" : "none";
    return { status: decided, matches: decision.map(certain), candidates: [], decided: true };
  }

  render() {
    this.row = clone("row");
    const part = (name) => this.row.querySelector(`.${name}`);
    part("confirm").onclick = () => this.#decide(this.chosen);
    part("none").onclick = () => this.#decide([]);
    part("undo").onclick = () => this.#decide(null);
    if (this.matchable) searchBox(this.row, this.deck, suggestions, ({ id }) => this.#pickFound(id));
    else for (const control of this.row.querySelectorAll("button, input")) control.disabled = true;
    part("actions").hidden = !this.matchable;
    part("text").append(...this.#highlighted());
    const [first, ...repeats] = this.rowNumbers;
    part("where").textContent = `row ${first}${repeats.length ? ` and ${repeats.length} more` : ""}`;
    part("options").append(...this.options.map((option, place) => this.#optionElement(option, place)));
    this.#refresh();
    return this.row;
  }

  #option(id) {
    return this.options.find((option) => option.id === id);
  }

  #decide(ids) {
    if (!this.changed && JSON.stringify(ids) === JSON.stringify(this.decision)) return;
    [this.decision, this.changed] = [ids, false];
    save({ text: this.text, ids, matched: this.matched });
    this.#refresh();
    this.onDecision();
  }

  // A runner-up replaces the matches that rest on the same words. Any other pick stands alone.
  #pick({ id, evidence }) {
    const overlaps = (other) => evidence && other && (evidence.includes(other) || other.includes(evidence));
    const rivals = this.chosen.filter((other) => overlaps(this.#option(other).evidence));
    const kept = rivals.length && !rivals.includes(id) ? this.chosen.filter((other) => !rivals.includes(other)) : [];
    this.#decide([...kept, id]);
  }

  #toggle({ id }) {
    this.#decide(this.chosen.includes(id) ? this.chosen.filter((other) => other !== id) : [...this.chosen, id]);
  }

  async #pickFound(id) {
    if (!this.#option(id)) {
      const option = await get("page/option", { id });
      this.row.querySelector(".options").append(this.#optionElement(option, this.options.length));
      this.options.push(option);
    }
    this.#pick(this.#option(id));
  }

  #refresh() {
    const state = this.open ? "doubtful" : this.decision === null ? "sure" : "reviewed";
    const word = this.changed ? "changed since its review" : state;
    const verdict = this.chosen.length ? word : `${word}: no institution`;
    this.row.dataset.state = this.matchable ? state : "skipped";
    this.row.querySelector(".badge").textContent = this.matchable ? verdict : this.status.replace("_", " ");
    this.row.querySelector(".undo").disabled = this.decision === null;
    this.row.querySelectorAll(".option").forEach((element, place) => {
      const chosen = this.chosen.includes(this.options[place].id);
      element.querySelector(".pick").ariaPressed = chosen;
      element.querySelector(".toggle").textContent = chosen ? "Remove" : "Add";
    });
  }

  #optionElement(option, place) {
    const { id, name, confidence, evidence } = option;
    const element = clone("option");
    const part = (selector) => element.querySelector(selector);
    if (place < 9) {
      part("kbd").textContent = part(".pick").dataset.keys = place + 1;
      part(".toggle").dataset.keys = `Shift+${place + 1}`;
    }
    part(".pick").onclick = once(() => this.#pick(option));
    part(".toggle").onclick = once(() => this.#toggle(option));
    part(".name").textContent = name;
    part(".place").textContent = option.place;
    part(".id").textContent = id.replace(/^https:\/\//, "");
    part(".id").href = `reconcile/view?${new URLSearchParams({ id })}`;
    part(".evidence").textContent = evidence === name ? "" : evidence;
    part("meter").value = confidence ?? 0;
    part(".confidence").textContent = confidence === null ? "" : `${Math.floor(100 * confidence)}%`;
    return element;
  }

  // The string, with the words behind each match marked.
  #highlighted() {
    const { text } = this;
    if (this.status === "too_long") return [`${text.slice(0, 300)}…`];
    const spans = this.matches
      .map(({ evidence }) => [evidence ? text.indexOf(evidence) : -1, evidence.length])
      .sort(([a], [b]) => a - b);
    const nodes = [];
    let done = 0;
    for (const [start, length] of spans) {
      if (start < done) continue;
      const mark = document.createElement("mark");
      mark.textContent = text.slice(start, start + length);
      nodes.push(text.slice(done, start), mark);
      done = start + length;
    }
    return [...nodes, text.slice(done)];
  }
}

async function suggestions(prefix) {
  const { result } = await get("reconcile/suggest/entity", { prefix });
  return result.map(({ id, name, description }) => ({ id, label: description ? `${name} (${description})` : name }));
}
