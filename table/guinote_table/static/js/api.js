// Requests to the server. A refusal is thrown as the object that the server sent.

export const server = { about: null, me: null };

async function send(method, path, body) {
  const content = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(`api/${path}`, { method, body: content }).catch(() => null);
  if (response?.ok) return response;
  const refusal = await response?.json().catch(() => null);
  if (refusal?.error === "no_session") server.me = null;
  throw refusal?.error ? refusal : { error: "offline" };
}

export async function enter() {
  server.me ??= await (await send("POST", "session")).json();
}

export async function api(method, path, body) {
  await enter();
  return (await send(method, path, body)).json();
}

export async function download(code) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send("GET", `tables/${code}/record`)).blob());
  link.download = `guinote-${code}.jsonl`;
  link.click();
}
