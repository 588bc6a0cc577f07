// The table under review, kept in this browser so that a reload finds it again.

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function tables(mode) {
  const opening = indexedDB.open("wildtext");
  opening.onupgradeneeded = () => opening.result.createObjectStore("tables");
  return (await done(opening)).transaction("tables", mode).objectStore("tables");
}

// A browser may refuse to store. The decisions are on the server, so only the table is lost.
export const keep = (table) => tables("readwrite").then((store) => done(store.put(table, "open"))).catch(() => {});
export const kept = () => tables("readonly").then((store) => done(store.get("open"))).catch(() => null);
