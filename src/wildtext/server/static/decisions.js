// The page's copy of the server's decisions. An action shows at once, and is sent in order.

import { get, post } from "./api.js";
import { tell } from "./page.js";

const SYNC_MILLISECONDS = 2000;
// The server will never take such an action. After any other failure it is sent again.
const REFUSED = [404, 409, 413, 422];

const { source } = document.body.dataset;

export class Decisions {
  // The server's last answer: `decisions` by key, and what depends on them.
  state = { version: "", decisions: {} };
  // Each has the `action`, and the decisions to show until it is saved. They survive a reload.
  #unsaved = JSON.parse(sessionStorage.getItem("unsaved") ?? "[]");
  #syncing = Promise.resolve();
  #failure = null;
  #onChange;

  // `onChange` is told whether the change is the server's answer to a decision in this tab.
  constructor(onChange) {
    this.#onChange = onChange;
    // Other tabs and other servers write to the same log.
    const follow = async () => {
      if (!document.hidden || this.#unsaved.length) await this.sync();
      setTimeout(follow, SYNC_MILLISECONDS);
    };
    follow();
    window.addEventListener("focus", () => this.sync());
    window.addEventListener("beforeunload", (event) => this.#failure && event.preventDefault());
  }

  // Null if the subject is undecided.
  of(key) {
    const latest = this.#unsaved.findLast(({ shown }) => key in shown);
    return (latest?.shown ?? this.state.decisions)[key] ?? null;
  }

  decide(choices, shown) {
    this.#add({ kind: "decide", choices }, shown);
  }

  clear(keys) {
    this.#add({ kind: "clear", keys }, Object.fromEntries(keys.map((key) => [key, null])));
  }

  // Takes back the last action on any of these subjects, and gives the keys of all that it settled.
  undo(keys) {
    return new Promise((resolve, reject) => this.#add({ kind: "undo", keys }, {}, { resolve, reject }));
  }

  // Resolves once every action is on the server's disk; rejects if one cannot be.
  async saved() {
    const error = await this.sync();
    if (error) throw this.#failure ?? error;
  }

  // Resolves to the error, if there was one.
  sync() {
    this.#syncing = this.#syncing.then(() => this.#exchange()).catch((error) => this.#fail(error));
    return this.#syncing;
  }

  #add(action, shown, undoing = null) {
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.#keep([...this.#unsaved, { action: { ...action, id, source }, shown, undoing }]);
    this.#onChange(false);
    this.sync();
  }

  async #exchange() {
    while (this.#unsaved.length) {
      const { action, undoing } = this.#unsaved[0];
      this.state = await (await post("page/action", action)).json();
      this.#keep(this.#unsaved.slice(1));
      this.#onChange(!undoing);
      undoing?.resolve(this.state.undone);
    }
    if (this.#failure) tell("");
    this.#failure = null;
    const changed = await get("page/decisions", { source, version: this.state.version });
    if (!changed) return;
    this.state = changed;
    this.#onChange(false);
  }

  #fail(error) {
    const rest = this.#unsaved.slice(REFUSED.includes(error.status) ? 1 : 0);
    // An undo is never kept for later, when the person would not see what it takes back.
    const waiting = rest.filter(({ undoing }) => !undoing);
    const note = `${error.message} Decisions not saved yet: ${waiting.length}.`;
    this.#failure = waiting.length ? new Error(note) : null;
    if (this.#unsaved.length || error.status) tell((this.#failure ?? error).message, true);
    for (const { undoing } of this.#unsaved) undoing?.reject(this.#failure ?? error);
    this.#keep(waiting);
    this.#onChange(false);
    return error;
  }

  #keep(unsaved) {
    this.#unsaved = unsaved;
    document.body.dataset.unsaved = unsaved.length;
    try {
      sessionStorage.setItem("unsaved", JSON.stringify(unsaved.filter(({ undoing }) => !undoing)));
    } catch {
      // Too much for the browser to store. It is sent all the same.
    }
  }
}
