// The review page: read the input, match it, list it, save it.

import * as api from "./api.js";
import { Item, rowElement, showPlaces } from "./row.js";

const BATCH = Number(document.body.dataset.batch);
const MAX_BYTES = Number(document.body.dataset.bytes);
const BATCH_CHARACTERS = 500_000;
const ROWS_SHOWN = 100;

const element = (id) => document.getElementById(id);

let table = null; // {name, columns, column, rows}
let items = new Map(); // by string
let listed = [];
let unsaved = false;
let latestRun = 0;

function tell(message, isError = false) {
  element("message").textContent = message;
  element("message").classList.toggle("error", isError);
}

const reporting = (action) => async (event) => {
  event.preventDefault();
  try {
    await action(event);
  } catch (error) {
    tell(error.message, true);
  }
};

const mayDiscard = () => !unsaved || confirm("Discard the choices that you have not downloaded?");

async function load(content, name) {
  if (!mayDiscard()) return;
  if (content.size > MAX_BYTES) throw new Error("This is too large for the page; use `wildtext match`.");
  const run = ++latestRun;
  tell("Reading…");
  const read = await api.readTable(content, name);
  if (run !== latestRun) return;
  table = { ...read, name: name?.replace(/(\.\w+)?(\.gz)?$/, "") ?? "affiliations" };
  const choices = table.columns.map((column, index) => new Option(column, index));
  element("column").replaceChildren(...choices);
  element("column").selectedIndex = table.column ?? -1;
  element("column-choice").hidden = table.columns.length === 1;
  await matchColumn();
}

async function matchColumn() {
  const run = ++latestRun;
  element("review").hidden = true;
  unsaved = false;
  if (table.column === null) return tell("Choose the column that holds the affiliations.");
  const rowNumbers = new Map();
  table.rows.forEach((row, index) => {
    const text = row[table.column];
    if (!rowNumbers.has(text)) rowNumbers.set(text, []);
    rowNumbers.get(text).push(index + 1);
  });
  const matched = new Map();
  for (const batch of batches(rowNumbers.keys())) {
    tell(`Matching… ${matched.size.toLocaleString()} of ${rowNumbers.size.toLocaleString()}`);
    const results = await api.match(batch.map(shortened));
    if (run !== latestRun) return;
    batch.forEach((text, index) => matched.set(text, new Item(results[index], rowNumbers.get(text))));
  }
  items = matched;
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
  listed = [...items.values()];
  if (element("order").value === "doubt") {
    listed.sort((a, b) => b.doubtful - a.doubtful || b.doubt - a.doubt);
  }
  element("rows").replaceChildren();
  element("review").hidden = false;
  showMore();
  summarise();
}

function showMore() {
  const shown = element("rows").childElementCount;
  const onDecision = () => {
    unsaved = true;
    summarise();
  };
  const rows = listed.slice(shown, shown + ROWS_SHOWN).map((item) => rowElement(item, onDecision));
  element("rows").append(...rows);
  showPlaces(rows).catch((error) => tell(error.message, true));
  element("more").hidden = shown + ROWS_SHOWN >= listed.length;
}

const reviewed = () => [...items].filter(([, item]) => item.decision !== null);

function summarise() {
  const doubtful = listed.filter((item) => item.doubtful && item.decision === null);
  const count = (things) => things.length.toLocaleString();
  element("summary").textContent =
    `Rows ${count(table.rows)} · to check ${count(doubtful)} · reviewed ${count(reviewed())}`;
  element("save-corrections").disabled = !reviewed().length;
}

async function saveResult(format) {
  const rows = table.rows.map((row) => [row, { ...items.get(row[table.column]).answer, text: "" }]);
  const name = `${table.name}-matched.${format}`;
  await api.save(`page/result?format=${format}`, { columns: table.columns, rows }, name);
  unsaved = false;
}

async function saveCorrections() {
  const corrections = reviewed().map(([text, item]) => [text, item.decision]);
  await api.save("page/corrections", corrections, "corrections.csv");
  unsaved = false;
}

element("input").onsubmit = reporting(() => load(new Blob([element("strings").value])));
element("file").onchange = reporting(async ({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that choosing the same file again counts as a change
  if (file) await load(file, file.name);
});
element("column").onchange = reporting(async ({ target }) => {
  if (!mayDiscard()) return void (target.selectedIndex = table.column);
  table.column = target.selectedIndex;
  await matchColumn();
});
element("order").onchange = list;
element("more").onclick = showMore;
element("save-csv").onclick = reporting(() => saveResult("csv"));
element("save-xlsx").onclick = reporting(() => saveResult("xlsx"));
element("save-corrections").onclick = reporting(saveCorrections);

const loadDropped = reporting(({ dataTransfer: { files } }) => load(files[0], files[0].name));
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => void (event.dataTransfer.files.length && loadDropped(event));
window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
