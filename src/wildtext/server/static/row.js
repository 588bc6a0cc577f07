// One distinct string under review. Users' text only ever reaches the page as text nodes.

import { country, places, suggest } from "./api.js";

const SURE = Number(document.body.dataset.sure);
const RUNNER_UP_WORTH_A_LOOK = 0.2;

const clone = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export class Item {
  constructor(result, rowNumbers) {
    this.result = result;
    this.rowNumbers = rowNumbers;
    this.options = [...result.matches, ...result.candidates];
    this.decision = null; // the ids that the person chose; null until they do
  }

  get chosen() {
    return this.decision ?? this.result.matches.map((match) => match.id);
  }

  get matchable() {
    return !["empty", "too_long"].includes(this.result.status);
  }

  // The chance that the answer is wrong in some way: a false match or a missed one.
  get doubt() {
    const { matches, candidates } = this.result;
    if (!this.matchable) return -1;
    const chances = [...matches.map((m) => m.confidence), ...candidates.map((c) => 1 - c.confidence)];
    return 1 - chances.reduce((product, chance) => product * chance, 1);
  }

  get doubtful() {
    const { status, matches, candidates } = this.result;
    return (
      status === "none" ||
      matches.some((match) => match.confidence < SURE) ||
      candidates.some((candidate) => candidate.confidence >= RUNNER_UP_WORTH_A_LOOK)
    );
  }

  // The result with the person's decision in place of the matcher's.
  get answer() {
    if (this.decision === null) return this.result;
    const isChosen = (option) => this.decision.includes(option.id);
    return {
      text: this.result.text,
      status: this.decision.length ? "matched" : "none",
      matches: this.options.filter(isChosen).map((option) => ({ ...option, confidence: 1 })),
      candidates: [],
    };
  }
}

export function rowElement(item, onDecision) {
  const row = clone("row");
  const part = (name) => row.querySelector(`.${name}`);

  function decide(ids) {
    item.decision = ids;
    show();
    onDecision();
  }

  function addOption(option) {
    const element = optionElement(option);
    element.addEventListener("change", ({ target }) => {
      const others = item.chosen.filter((id) => id !== option.id);
      decide(target.checked ? [...others, option.id] : others);
    });
    part("options").append(element);
  }

  function show() {
    const decided = item.decision !== null;
    const state = decided ? "reviewed" : item.doubtful ? "doubtful" : "sure";
    const verdict = item.chosen.length ? state : `${state}: no institution`;
    row.dataset.state = item.matchable ? state : "skipped";
    part("badge").textContent = item.matchable ? verdict : item.result.status.replace("_", " ");
    part("undo").hidden = !decided;
    part("confirm").hidden = decided;
    for (const box of row.querySelectorAll(".option input")) {
      box.checked = item.chosen.includes(box.value);
    }
  }

  function suggestionElement({ id, name, description }) {
    const button = document.createElement("button");
    button.textContent = description ? `${name} (${description})` : name;
    button.onclick = async () => {
      part("search").value = "";
      part("found").replaceChildren();
      const option = { id, name, country: await country(id), confidence: null, evidence: "" };
      if (!item.options.some((other) => other.id === id)) {
        item.options.push(option);
        addOption(option);
      }
      decide([...new Set([...item.chosen, id])]);
    };
    return button;
  }

  part("search").oninput = async ({ target }) => {
    const typed = target.value;
    const found = typed.trim().length > 1 ? await suggest(typed).catch(() => []) : [];
    if (typed === target.value) part("found").replaceChildren(...found.map(suggestionElement));
  };
  part("confirm").onclick = () => decide(item.chosen);
  part("none").onclick = () => decide([]);
  part("undo").onclick = () => decide(null);
  part("actions").hidden = !item.matchable;
  part("text").append(...highlighted(item.result));
  const [first, ...repeats] = item.rowNumbers;
  part("where").textContent = `row ${first}${repeats.length ? ` and ${repeats.length} more` : ""}`;
  item.options.forEach(addOption);
  show();
  return row;
}

// Replaces each option's country code by its city and country.
export async function showPlaces(rows) {
  const options = rows.flatMap((row) => [...row.querySelectorAll(".option")]);
  const idOf = (option) => option.querySelector("input").value;
  const found = await places([...new Set(options.map(idOf))]);
  for (const option of options) option.querySelector(".country").textContent = found[idOf(option)];
}

function optionElement({ id, name, country, confidence, evidence }) {
  const option = clone("option");
  const part = (selector) => option.querySelector(selector);
  part("input").value = id;
  part(".name").textContent = name;
  part(".country").textContent = country;
  part(".id").textContent = id.replace(/^https:\/\//, "");
  part(".id").href = `reconcile/view?${new URLSearchParams({ id })}`;
  part(".evidence").textContent = evidence === name ? "" : evidence;
  part("meter").value = confidence ?? 0;
  part(".confidence").textContent = confidence === null ? "" : `${Math.floor(100 * confidence)}%`;
  return option;
}

// The string, with the words behind each match marked.
function highlighted({ text, status, matches }) {
  if (status === "too_long") return [`${text.slice(0, 300)}…`];
  const spans = matches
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
