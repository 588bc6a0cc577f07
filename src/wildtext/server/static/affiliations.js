// The affiliation page: read the input, match it, list it, download it.

import { Affiliation } from "./affiliation.js";
import { download, post } from "./api.js";
import { Deck, count, element, reporting, saved, tell } from "./deck.js";
import { keep, kept } from "./shelf.js";

const BATCH = Number(document.body.dataset.batch);
const MAX_BYTES = Number(document.body.dataset.bytes);
const BATCH_CHARACTERS = 500_000;

const deck = new Deck();
let table = null; // {name, columns, column, rows, notes}
let itemOf = new Map(); // by string; those that one correction covers share an item
let items = [];
let latestRun = 0;

async function load(content, name) {
  if (content.size > MAX_BYTES) throw new Error("This is too large for the page; use `wildtext match`.");
  const run = ++latestRun;
  tell("Reading…");
  const query = name ? `?${new URLSearchParams({ name })}` : "";
  const read = await (await post(`page/table${query}`, content)).json();
  if (run === latestRun) await open({ ...read, name: name?.replace(/(\.\w+)?(\.gz)?$/, "") ?? "affiliations" });
}

async function open(opened) {
  const run = ++latestRun;
  table = opened;
  element("review").hidden = true;
  element("column-choice").hidden = !table || table.columns.length === 1;
  element("notes").replaceChildren(
    ...(table?.notes ?? []).map((note) => Object.assign(document.createElement("li"), { textContent: note })),
  );
  await keep(table);
  if (!table) return tell("");
  element("column").replaceChildren(...table.columns.map((column, index) => new Option(column, index)));
  element("column").selectedIndex = table.column ?? -1;
  if (table.column === null) return tell("Choose the column that holds the affiliations.");
  await saved();
  await matchColumn(run);
}

async function matchColumn(run) {
  const texts = table.rows.map((row) => row[table.column]);
  const distinct = [...new Set(texts)];
  const [byKey, byText] = [new Map(), new Map()];
  for (const batch of batches(distinct)) {
    tell(`Matching… ${byText.size.toLocaleString()} of ${count(distinct)}`);
    const answers = await (await post("page/items", batch.map(shortened))).json();
    if (run !== latestRun) return;
    batch.forEach((text, index) => {
      const { key } = answers[index];
      if (!byKey.has(key)) byKey.set(key, new Affiliation(text, answers[index], deck, summarise));
      byText.set(text, byKey.get(key));
    });
  }
  texts.forEach((text, index) => byText.get(text).rowNumbers.push(index + 1));
  [itemOf, items] = [byText, [...byKey.values()]];
  tell("");
  list();
}

// Still far too long to match, but no longer too large to send.
const shortened = (text) => text.slice(0, 100_000).replace(/[\ud800-\udbff]$/, "");

function* batches(texts) {
  let batch = [];
  let size = 0;
  for (const text of texts) {
    batch.push(text);
    size += shortened(text).length;
    if (batch.length === BATCH || size > BATCH_CHARACTERS) {
      yield batch;
      [batch, size] = [[], 0];
    }
  }
  if (batch.length) yield batch;
}

function list() {
  const undecided = (item) => item.decision === null;
  const byDoubt = (a, b) => b.open - a.open || undecided(b) - undecided(a) || b.doubt - a.doubt;
  deck.show(element("order").value === "doubt" ? items.toSorted(byDoubt) : items);
  summarise();
}

function summarise() {
  const toCheck = items.filter((item) => item.open);
  const reviewed = items.filter((item) => item.decision !== null && !item.open);
  element("summary").textContent =
    `Rows ${count(table.rows)} · to check ${count(toCheck)} · reviewed ${count(reviewed)}`;
}

function downloadResult(format) {
  const rows = table.rows.map((row) => [row, itemOf.get(row[table.column]).answer]);
  const name = `${table.name}-matched.${format}`;
  return download(`page/result?format=${format}`, { columns: table.columns, rows }, name);
}

element("input").onsubmit = reporting(() => load(new Blob([element("strings").value])));
element("file").onchange = reporting(async ({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that choosing the same file again counts as a change
  if (file) await load(file, file.name);
});
element("column").onchange = reporting(({ target }) => open({ ...table, column: target.selectedIndex }));
element("order").onchange = list;
element("close").onclick = reporting(() => open(null));
element("save-csv").onclick = reporting(() => downloadResult("csv"));
element("save-xlsx").onclick = reporting(() => downloadResult("xlsx"));
element("save-corrections").onclick = reporting(async () => {
  await saved();
  await download("page/corrections", null, "corrections.csv");
});

const loadDropped = reporting(({ dataTransfer: { files } }) => load(files[0], files[0].name));
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => void (event.dataTransfer.files.length && loadDropped(event));

reporting(async () => {
  const last = await kept();
  if (last && !latestRun) await open(last);
})();
