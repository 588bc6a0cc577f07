// A row's search box, with its list of results. Only a result that is on screen can be taken.
//
// `find(typed)` gives, or promises, results with a `label`, an optional `depth`, and `actions`:
// each with a `name`, `run()`, and `adds` if it leaves the row open for more. Enter or a click on
// the label takes the first action, and Shift+Enter the one that adds.

import { create, reporting } from "./page.js";

const MOVES = { ArrowDown: 1, ArrowUp: -1 };

export function attachPicker(row, list, find) {
  const [picker, box, found] = [".picker", ".search", ".found"].map((name) => row.querySelector(name));
  // Empty while the list on screen is for other text than the box holds.
  let results = [];
  let at = -1;
  let latestSearch = 0;

  const search = reporting(async () => {
    const [typed, number] = [box.value.trim(), ++latestSearch];
    results = [];
    highlight(-1);
    found.ariaBusy = true;
    const answer = await find(typed);
    if (number !== latestSearch) return;
    results = answer;
    found.ariaBusy = false;
    found.replaceChildren(...results.map(resultElement));
    if (typed && !results.length) found.append(create("p", { textContent: "Nothing found.", className: "quiet" }));
    found.scrollTop = 0;
    found.scrollIntoView({ block: "nearest" });
    highlight(typed && results.length ? 0 : -1);
  });

  function resultElement({ label, depth = 0, actions }) {
    const button = (textContent, action, tabIndex) =>
      create("button", { textContent, tabIndex, onclick: ({ detail }) => take(action, !detail) });
    const entry = create("div", { className: "result" });
    entry.style.setProperty("--depth", depth);
    entry.append(button(label, actions[0], -1));
    if (actions.length > 1) entry.append(...actions.map((action) => button(action.name, action, 0)));
    return entry;
  }

  function highlight(place) {
    at = place;
    found.querySelector(".current")?.classList.remove("current");
    found.children[at]?.classList.add("current");
    found.children[at]?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    [box.value, results, at] = ["", [], -1];
    latestSearch++;
    found.replaceChildren();
  }

  function take(action, isByKey) {
    row.focus({ preventScroll: true });
    action.run();
    if (isByKey && !action.adds) list.advance();
  }

  box.oninput = search;
  box.onfocus = () => box.value || search();
  picker.addEventListener("focusout", ({ relatedTarget }) => {
    // Going to another window, perhaps to copy a name, leaves the search as it is.
    if (!picker.contains(relatedTarget) && (relatedTarget || document.hasFocus())) close();
  });
  // Pressing the mouse on the list must not take the focus from the box, which would close it.
  found.onmousedown = (event) => event.preventDefault();
  picker.onkeydown = (event) => {
    const { key, shiftKey, target } = event;
    event.stopPropagation();
    if (event.isComposing) return;
    if (key === "Escape") row.focus({ preventScroll: true });
    else if (target !== box) return;
    else if (key in MOVES) highlight(Math.min(Math.max(at + MOVES[key], 0), results.length - 1));
    else if (key !== "Enter") return;
    else if (results[at]) {
      const { actions } = results[at];
      take((shiftKey && actions.find(({ adds }) => adds)) || actions[0], true);
    }
    event.preventDefault();
  };
}
