// Calls to the server. Each throws an Error whose message can be shown as it is.

const BUSY_RETRIES = 10;

async function call(url, options, retries = BUSY_RETRIES) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer. Is `wildtext serve` still running?");
  });
  if (response.ok) return response;
  if (response.status === 503 && retries > 0) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return call(url, options, retries - 1);
  }
  const refusal = await response.json().catch(() => null);
  throw new Error(refusal?.errors?.[0] ?? `The server answered ${response.status}.`);
}

const post = (url, body) => call(url, { method: "POST", body });

export async function readTable(content, name) {
  const query = name ? `?${new URLSearchParams({ name })}` : "";
  return (await post(`page/table${query}`, content)).json();
}

export async function match(strings) {
  return (await (await post("match", JSON.stringify({ strings }))).json()).results;
}

export async function suggest(prefix) {
  const response = await call(`reconcile/suggest/entity?${new URLSearchParams({ prefix })}`);
  return (await response.json()).result;
}

export async function places(ids) {
  return (await post("page/places", JSON.stringify(ids))).json();
}

export async function country(id) {
  const record = await (await call(`v2/organizations/${encodeURIComponent(id)}`)).json();
  return record.locations?.[0]?.geonames_details?.country_code ?? "";
}

export async function save(url, content, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await post(url, JSON.stringify(content))).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
