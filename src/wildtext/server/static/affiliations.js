// The affiliation page: send the files, list their strings, save the result.

import { Affiliation } from "./affiliation.js";
import { download, post } from "./api.js";
import { Decisions } from "./decisions.js";
import { droppedFiles, keepOpen, lastOpen } from "./open-files.js";
import { count, create, element, reporting, tell } from "./page.js";
import { ReviewList } from "./review-list.js";

const MAX_BYTES = Number(document.body.dataset.bytes);
// Even at the greatest length, this many strings fit in one request.
const BATCH = 200;

let upload = null; // {files: [[name, size]], content, column, is_pasted}
let [items, extent] = [[], ""];
let latestRun = 0;
const decisions = new Decisions(refresh);
const list = new ReviewList(() => decisions.undo(items.map(({ key }) => key)));

async function load(files, is_pasted = false) {
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  if (bytes > MAX_BYTES) throw new Error("This is too large for the page; use `wildtext match` or `papers`.");
  if (!files.length) throw new Error("There is no file to read.");
  // A copy, since the browser cannot read a file again once it has changed on disk.
  const content = await new Blob(files).arrayBuffer();
  await open({ files: files.map(({ name, size }) => [name, size]), content, column: null, is_pasted });
}

// See server/review/uploads.py.
const requestBody = ({ content, ...heading }) => new Blob([JSON.stringify(heading), "\n", content]);

async function open(opened) {
  const run = ++latestRun;
  tell("Reading…");
  const read = await (await post("page/strings", requestBody(opened))).json();
  if (run !== latestRun) return;
  const lacksColumn = read.unit === "row" && read.column === null;
  if (!lacksColumn && !read.strings.length) throw new Error(read.notes[0] ?? "There is no address to review.");
  showInput(opened, read);
  await keepOpen(opened);
  if (lacksColumn) return tell("Choose the column that holds the affiliations.");
  const answered = [];
  while (answered.length < read.strings.length) {
    tell(`Matching… ${count(answered)} of ${count(read.strings)}`);
    const batch = read.strings.slice(answered.length, answered.length + BATCH);
    const answers = await (await post("page/answers", batch)).json();
    if (run !== latestRun) return;
    answered.push(...batch.map((string, at) => new Affiliation({ ...string, ...answers[at] }, read.unit, decisions, list)));
  }
  tell("");
  await decisions.sync();
  if (run !== latestRun) return;
  [items, extent] = [answered, `${read.unit === "row" ? "Rows" : "Papers"} ${read.count.toLocaleString()}`];
  showItems();
}

function showInput(opened, { columns, column, notes }) {
  [upload, items] = [opened, []];
  element("review").hidden = true;
  element("column-choice").hidden = columns.length < 2;
  element("column").replaceChildren(...columns.map((name) => new Option(name, name)));
  element("column").selectedIndex = column ?? -1;
  element("notes").replaceChildren(...notes.map((textContent) => create("li", { textContent })));
}

function showItems() {
  const byDoubt = (a, b) => b.open - a.open || !b.decision - !a.decision || b.doubt - a.doubt;
  list.show(element("order").value === "doubt" ? items.toSorted(byDoubt) : items);
  refresh();
}

function refresh() {
  list.refresh();
  const toCheck = items.filter((item) => item.open);
  const reviewed = items.filter((item) => item.decision && !item.open);
  element("summary").textContent = `${extent} · to check ${count(toCheck)} · reviewed ${count(reviewed)}`;
}

async function saveResult(format) {
  await decisions.saved();
  const isOneFile = upload.files.length === 1 && !upload.is_pasted;
  const name = isOneFile ? upload.files[0][0].replace(/(\.\w+)?(\.gz)?$/, "") : "affiliations";
  tell("Writing…");
  await download(`page/result?format=${format}`, requestBody(upload), `${name}-matched.${format}`);
  tell("");
}

element("input").onsubmit = reporting(() => load([new File([element("strings").value], "pasted text")], true));
element("file").onchange = reporting(async ({ target }) => {
  const files = [...target.files];
  target.value = ""; // so that choosing the same file again counts as a change
  if (files.length) await load(files);
});
element("column").onchange = reporting(({ target }) => open({ ...upload, column: target.value }));
element("order").onchange = showItems;
element("close").onclick = reporting(() => {
  latestRun++;
  showInput(null, { columns: [], notes: [] });
  return keepOpen(null);
});
element("save-csv").onclick = reporting(() => saveResult("csv"));
element("save-xlsx").onclick = reporting(() => saveResult("xlsx"));
element("save-corrections").onclick = reporting(async () => {
  await decisions.saved();
  await download("page/corrections", null, "corrections.csv");
});

const loadDropped = reporting(async ({ dataTransfer }) => load(await droppedFiles(dataTransfer)));
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => void (event.dataTransfer.files.length && loadDropped(event));

reporting(async () => {
  const last = await lastOpen();
  if (last && !latestRun) await open(last);
})();
