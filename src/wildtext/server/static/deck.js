// What both review pages share: a list with a cursor, keys, a search box in each row, messages,
// and decisions that are saved as they are made. Users' text only ever becomes text nodes.

import { post } from "./api.js";

const ROWS_SHOWN = 100;
const RETRY_MILLISECONDS = 2000;
const MOVES = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

export const element = (id) => document.getElementById(id);
export const clone = (id) => element(id).content.firstElementChild.cloneNode(true);
export const count = (things) => things.length.toLocaleString();

export function tell(message, isError = false) {
  element("message").textContent = message;
  element("message").classList.toggle("error", isError);
}

export const reporting = (action) => async (event) => {
  event?.preventDefault();
  try {
    await action(event);
  } catch (error) {
    tell(error.message, true);
  }
};

const unsaved = [];
let saving = Promise.resolve();
let failing = false;

// Decisions go in order, and wait for a server that is away.
export function save(decision) {
  unsaved.push(decision);
  flush();
}

// Resolves once every decision is on the server's disk; rejects if one cannot be.
export async function saved() {
  await flush();
  if (unsaved.length) throw new Error(element("message").textContent);
}

function flush() {
  saving = saving.then(async () => {
    try {
      for (; unsaved.length; unsaved.shift()) await post("page/decision", unsaved[0]);
      if (failing) tell("");
      failing = false;
    } catch (error) {
      failing = true;
      tell(`${error.message} Decisions not saved yet: ${unsaved.length}.`, true);
    }
  });
  return saving;
}

setInterval(() => failing && flush(), RETRY_MILLISECONDS);
window.addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());

// An item has `open`, true while it awaits a decision, and `render()`, which gives its row.
// A key presses the button of the current row that lists it in `data-keys`.
export class Deck {
  #items = [];
  #at = 0;
  #decidedAt = [];
  #rows = element("rows");

  constructor() {
    element("more").onclick = () => this.#showMore();
    document.addEventListener("keydown", (event) => this.#press(event));
    this.#rows.addEventListener("click", ({ target }) => {
      const at = [...this.#rows.children].indexOf(target.closest(".row"));
      if (at >= 0) this.#mark(at);
    }, true);
    // A clicked button must not keep the focus, or Enter would press it again.
    document.addEventListener("click", ({ target, detail }) => detail && target.closest("button")?.blur());
  }

  show(items) {
    this.#items = items;
    this.#decidedAt = [];
    this.#rows.replaceChildren();
    element("review").hidden = false;
    this.#showMore();
    document.activeElement.blur();
    this.#moveTo(Math.max(items.findIndex((item) => item.open), 0));
  }

  // Go on from a decision: to the next open item, or else to the next one.
  advance() {
    this.#decidedAt.push(this.#at);
    const next = this.#items.findIndex((item, at) => at > this.#at && item.open);
    this.#moveTo(next < 0 ? this.#at + 1 : next);
  }

  #press(event) {
    const { target, ctrlKey, metaKey, altKey } = event;
    const typing = target.matches("textarea, select, input:not([type=file])");
    const ownKey = target.matches("button, a, input") && ["Enter", " "].includes(event.key);
    if (typing || ownKey || ctrlKey || metaKey || altKey || !this.#items.length) return;
    if (element("review").hidden) return;
    const key = keyOf(event);
    const row = this.#rows.children[this.#at];
    const button = [...row.querySelectorAll("[data-keys]")].find(({ dataset }) =>
      dataset.keys.split(" ").includes(key),
    );
    if (key in MOVES) this.#moveTo(this.#at + MOVES[key]);
    else if (key === "/") row.querySelector(".search").focus();
    else if (key === "z") this.#takeBack();
    else if (!button) return;
    // A key that is held down must not decide the rows that follow.
    else if (!event.repeat && !button.disabled) {
      button.click();
      if (!("stays" in button.dataset)) this.advance();
    }
    event.preventDefault();
  }

  #takeBack() {
    if (!this.#decidedAt.length) return;
    this.#moveTo(this.#decidedAt.pop());
    this.#rows.children[this.#at].querySelector(".undo").click();
  }

  #moveTo(at) {
    if (at < 0 || at >= this.#items.length) return;
    while (at >= this.#rows.childElementCount) this.#showMore();
    this.#mark(at);
    this.#rows.children[at].scrollIntoView({ block: "nearest" });
  }

  #mark(at) {
    this.#rows.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.#rows.children[at].setAttribute("aria-current", "true");
    this.#at = at;
  }

  #showMore() {
    const shown = this.#rows.childElementCount;
    this.#rows.append(...this.#items.slice(shown, shown + ROWS_SHOWN).map((item) => item.render()));
    element("more").hidden = shown + ROWS_SHOWN >= this.#items.length;
  }
}

// Digits go by their place on the keyboard, since Shift and the layout change what they type.
function keyOf({ key, code, shiftKey }) {
  const digit = key === "/" ? undefined : /^Digit(\d)$/.exec(code)?.[1];
  if (digit) return shiftKey ? `Shift+${digit}` : digit;
  return key.length === 1 ? key.toLowerCase() : key;
}

// `find(typed)` gives choices with a `label`; the arrows and Enter, or a click, call `choose`.
export function searchBox(row, deck, find, choose) {
  const box = row.querySelector(".search");
  const list = row.querySelector(".found");
  let found = [];
  let at = 0;
  let searching = Promise.resolve();

  function show() {
    list.replaceChildren(...found.map((choice, place) => {
      const button = Object.assign(document.createElement("button"), { textContent: choice.label, tabIndex: -1 });
      button.classList.toggle("current", place === at);
      button.onclick = reporting(() => take(choice));
      return button;
    }));
  }

  function close() {
    [box.value, found] = ["", []];
    box.blur();
    show();
  }

  async function take(choice) {
    close();
    await choose(choice);
  }

  box.oninput = () => {
    const typed = box.value;
    searching = reporting(async () => {
      const choices = typed.trim() ? await find(typed.trim()) : [];
      if (typed !== box.value) return;
      [found, at] = [choices, 0];
      show();
    })();
  };
  box.onkeydown = async (event) => {
    const { key } = event;
    if (!["Escape", "Enter", "ArrowDown", "ArrowUp"].includes(key) || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    if (key === "Escape") return close();
    await searching;
    if (!found.length) return;
    if (key === "Enter") return reporting(() => take(found[at]).then(() => deck.advance()))();
    at = (at + MOVES[key] + found.length) % found.length;
    show();
  };
}
