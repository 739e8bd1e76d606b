// Requests to the server. A refusal is thrown as the object that the server sent.

import { sleep } from "./dom.js";

export const server = { about: null, me: null };
const POLL_MILLISECONDS = 2000;

// Another tab may have logged in or out.
document.addEventListener("visibilitychange", () => (server.me = null));

async function send(method, path, body, seconds = 15) {
  const content = body instanceof Blob ? body : JSON.stringify(body);
  const signal = AbortSignal.timeout(1000 * seconds);
  const response = await fetch(`api/${path}`, { method, body: content, signal }).catch(() => null);
  if (response?.ok) return response;
  const refusal = await response?.json().catch(() => null);
  if (refusal?.error === "no_session") server.me = null;
  throw refusal?.error ? refusal : { error: "offline" };
}

const offline = () => Promise.reject({ error: "offline" });

/** For what needs no session. */
export const request = async (...call) => (await send(...call)).json().catch(offline);

export async function me() {
  return (server.me ??= await request("POST", "session"));
}

export async function api(...call) {
  await me();
  return request(...call).catch(async (refusal) => {
    if (refusal.error === "no_session") await me(); // which may know why
    throw refusal;
  });
}

/** Tell `changed` of each answer that differs from the last, or that what it asks for is gone. */
export async function poll(path, last, signal, changed) {
  while ((await sleep(POLL_MILLISECONDS), !signal.aborted)) {
    const now = await api("GET", path).catch((refusal) => (refusal.error === "no_table" ? refusal : last));
    if (!signal.aborted && JSON.stringify(now) !== JSON.stringify(last)) changed((last = now));
  }
}

export async function download(code) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send("GET", `tables/${code}/record`)).blob());
  link.download = `guinote-${code}.jsonl`;
  link.click();
}
