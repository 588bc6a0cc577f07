// Calls to the server. Each throws an Error whose message can be shown as it is.

const BUSY_RETRIES = 10;

async function call(url, options, retries = BUSY_RETRIES) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer. Is wildtext still running?");
  });
  if (response.ok) return response;
  if (response.status === 503 && retries > 0) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return call(url, options, retries - 1);
  }
  const refusal = await response.json().catch(() => null);
  const message = refusal?.errors?.[0] ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = async (url, query = {}) => (await call(`${url}?${new URLSearchParams(query)}`)).json();

export const post = (url, content) =>
  call(url, { method: "POST", body: content instanceof Blob ? content : JSON.stringify(content) });

export async function download(url, content, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await post(url, content)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
