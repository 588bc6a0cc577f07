// The list on both pages, with its cursor, its keys and undo.
//
// An item has `keys`, those of its subjects; `titleOf(key)`; `open`, true while it awaits a decision;
// `render()`, which gives its row; and `refresh()`. A key presses the control of the current row
// that lists it in `data-keys`. One with `data-decides` also moves on to the next open item.

import { element, reporting, tell } from "./page.js";

const ROWS_AT_A_TIME = 100;
const NOTICE_MILLISECONDS = 4000;
const TITLE_SHOWN = 80;
const MOVES = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

export class ReviewList {
  #items = [];
  #at = 0;
  #rows = element("rows");
  #undo;
  // Keys pressed during an undo, which are meant for the row that it goes back to.
  #typedAhead = null;

  // `undo` takes back the last action, and resolves to the keys of its subjects.
  constructor(undo) {
    this.#undo = undo;
    element("more").onclick = () => this.#showMore();
    element("undo").onclick = reporting(() => this.#takeBack());
    document.addEventListener("keydown", (event) => this.#press(event));
    this.#rows.addEventListener("focusin", ({ target }) => this.#markRowOf(target));
    this.#rows.addEventListener("click", (event) => this.#beforeClick(event), true);
    // `detail` is 0 for a key. After a click the cursor stays, so that nothing scrolls under the pointer.
    this.#rows.addEventListener("click", ({ target, detail }) => {
      if (!detail && target.closest("[data-decides]")) this.advance();
    });
    // A clicked button must not keep the focus, or Enter would press it again.
    document.addEventListener("click", ({ target, detail }) => detail && target.closest("button, a")?.blur());
  }

  show(items) {
    this.#items = [...items];
    this.#rows.replaceChildren();
    element("review").hidden = false;
    this.#showMore();
    this.#moveTo(Math.max(items.findIndex((item) => item.open), 0));
  }

  refresh() {
    for (const item of this.#items.slice(0, this.#rows.childElementCount)) item.refresh();
  }

  // Sort the items after the cursor. The current one stays where the person is reading it.
  sortRest(compare) {
    const [start, shown] = [this.#at + 1, this.#rows.childElementCount];
    const rest = this.#items.slice(start).sort(compare);
    if (rest.every((item, at) => item === this.#items[start + at])) return;
    const rowOf = new Map([...this.#rows.children].map((row, at) => [this.#items[at], row]));
    this.#items = [...this.#items.slice(0, start), ...rest];
    while (this.#rows.childElementCount > start) this.#rows.lastChild.remove();
    this.#rows.append(...this.#items.slice(start, shown).map((item) => rowOf.get(item) ?? this.#render(item)));
  }

  // Go on to the next open item, or else to the next one, unless part of this one is still open.
  advance() {
    const next = this.#items.findIndex((item, at) => at >= this.#at && item.open);
    this.#moveTo(next < 0 ? Math.min(this.#at + 1, this.#items.length - 1) : next);
  }

  #beforeClick(event) {
    // The second click of a double click is no second decision.
    if (event.detail > 1 && event.target.closest("button")) event.stopPropagation();
    else this.#markRowOf(event.target);
  }

  #press(event) {
    const { target, ctrlKey, metaKey, altKey } = event;
    const typing = target.matches("textarea, select, input[type=search]");
    const pressesTarget = target.matches("button, a, input[type=file]") && ["Enter", " "].includes(event.key);
    if (typing || pressesTarget || ctrlKey || metaKey || altKey || element("review").hidden) return;
    const key = keyOf(event);
    // A key that is held down must not decide, or undo, row after row.
    if (event.repeat && !(key in MOVES)) return;
    if (this.#typedAhead) this.#typedAhead.push(key);
    else if (this.#act(key)) event.preventDefault();
  }

  // Whether the key means anything here.
  #act(key) {
    const controls = [...(this.#rows.children[this.#at]?.querySelectorAll("[data-keys]") ?? [])];
    const control = controls.find(({ dataset }) => dataset.keys.split(" ").includes(key));
    if (key in MOVES) this.#moveTo(this.#at + MOVES[key]);
    else if (key === "z") element("undo").click();
    else if (control?.type === "search") control.focus();
    else if (control) control.click();
    else return false;
    return true;
  }

  async #takeBack() {
    if (this.#typedAhead) return this.#typedAhead.push("z");
    const typed = (this.#typedAhead = []);
    const undone = await this.#undo().finally(() => (this.#typedAhead = null));
    const at = this.#items.findIndex((item) => item.keys.includes(undone[0]));
    this.#moveTo(at);
    const title = this.#items[at]?.titleOf(undone[0]).slice(0, TITLE_SHOWN);
    const what = undone.length > 1 ? `${undone.length} decisions` : `the decision on “${title}”`;
    const notice = undone.length ? `Took back ${what}.` : "There is nothing to take back.";
    tell(notice);
    setTimeout(() => element("message").textContent === notice && tell(""), NOTICE_MILLISECONDS);
    // What follows a "/" was meant for the search box, and must not press buttons.
    while (typed.length && !document.activeElement.matches("input[type=search]")) {
      if (this.#typedAhead) this.#typedAhead.push(...typed.splice(0));
      else this.#act(typed.shift());
    }
  }

  #moveTo(at) {
    if (at < 0 || at >= this.#items.length) return;
    while (at >= this.#rows.childElementCount) this.#showMore();
    const row = this.#rows.children[at];
    this.#markRowOf(row);
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }

  #markRowOf(target) {
    const [row, before] = [target.closest(".row"), this.#rows.querySelector(".row[aria-current]")];
    if (!row || row === before) return;
    if (before) setCurrent(before, false);
    setCurrent(row, true);
    this.#at = [...this.#rows.children].indexOf(row);
  }

  #showMore() {
    const shown = this.#rows.childElementCount;
    this.#rows.append(...this.#items.slice(shown, shown + ROWS_AT_A_TIME).map((item) => this.#render(item)));
    element("more").hidden = shown + ROWS_AT_A_TIME >= this.#items.length;
  }

  #render(item) {
    const row = item.render();
    row.tabIndex = -1;
    item.refresh();
    setCurrent(row, false);
    return row;
  }
}

// Tab stops only in the current row, so the toolbar is never more than a few stops away.
function setCurrent(row, isCurrent) {
  row.ariaCurrent = isCurrent ? "true" : null;
  for (const control of row.querySelectorAll("button, input, a")) control.tabIndex = isCurrent ? 0 : -1;
}

// Digits go by their place on the keyboard, since Shift and the layout change what they type.
function keyOf({ key, code, shiftKey }) {
  const digit = key === "/" ? undefined : /^Digit(\d)$/.exec(code)?.[1];
  if (digit) return shiftKey ? `Shift+${digit}` : digit;
  return key.length === 1 ? key.toLowerCase() : key;
}
