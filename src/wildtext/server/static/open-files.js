// The files under review: taken from a drop, and kept in this browser so that a reload finds them.

// A dropped folder gives its files, as it does to `wildtext papers`.
export async function droppedFiles({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) return [...files];
  return (await Promise.all(entries.filter(Boolean).map(filesIn))).flat();
}

async function filesIn(entry) {
  // Hidden files, and the locks that Excel leaves beside a workbook.
  if (/^(\.|~\$)/.test(entry.name)) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    files.push(...(await Promise.all(entries.map(filesIn))).flat());
  }
}

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function store(mode) {
  const opening = indexedDB.open("wildtext");
  opening.onupgradeneeded = () => opening.result.createObjectStore("tables");
  return (await done(opening)).transaction("tables", mode).objectStore("tables");
}

// A browser may refuse to store them. The decisions are on the server, so only the files are lost.
export const keepOpen = (upload) => store("readwrite").then((s) => done(s.put(upload, "open"))).catch(() => {});
export const lastOpen = () =>
  store("readonly").then((s) => done(s.get("open"))).then((kept) => (kept?.files ? kept : null), () => null);
