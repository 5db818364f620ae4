// The society's HTTP API. Addresses are relative, so the pages also work under a proxy's prefix.

const RETRY_MS = 2000;

export const session = { token: "", onRevoked() {} };

/** path`users/${id}` puts each value in as one part of the path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

async function send(method, route, { query = {}, body, signal }) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value].flat().map((one) => [name, one]),
  );
  const search = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""));
  const headers = { Authorization: `Bearer ${session.token}`, "Content-Type": "application/json" };
  const options = { method, headers, signal, body: JSON.stringify(body), cache: "no-store" };
  const response = await fetch(`v1/${route}?${search}`, options).catch(() => {
    throw new Error("The society does not answer.");
  });
  if (response.ok) return response;
  if (response.status === 401) session.onRevoked();
  const { detail } = await response
    .json()
    .catch(() => ({ detail: `The answer was ${response.status}.` }));
  throw Object.assign(new Error(detail[0].toUpperCase() + detail.slice(1)), {
    status: response.status,
  });
}

export async function request(method, route, body, query) {
  const response = await send(method, route, { body, query });
  return response.status === 204 ? null : response.json();
}

export const get = (route, query) => request("GET", route, undefined, query);

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

async function untilVisible() {
  while (document.hidden)
    await new Promise((wake) =>
      document.addEventListener("visibilitychange", wake, { once: true }),
    );
}

/** Does `work` now, and `ms` after each time it ends, while the page is looked at. */
export async function every(ms, work, signal) {
  while (!signal?.aborted) {
    await work();
    await sleep(ms);
    await untilVisible();
  }
}

async function readEvents(query, onEvents, signal) {
  const response = await send("GET", "events", { query, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    onEvents(
      lines.filter((line) => line.startsWith("data: ")).map((line) => JSON.parse(line.slice(6))),
    );
  }
}

/**
 * Gives batches of events to `onEvents`, first an empty one, and connects again after a break.
 * A hidden page lets go, since a browser has only six connections to a server for all its tabs.
 * Not so of messages: whoever watches them may be causing them from another window.
 */
export function follow(query, onEvents, signal) {
  const listen = async () => {
    const turn = new AbortController();
    const letGo = () => query.messages || turn.abort();
    document.addEventListener("visibilitychange", letGo, { signal: turn.signal });
    signal?.addEventListener("abort", () => turn.abort(), { signal: turn.signal });
    await readEvents(query, onEvents, turn.signal).catch(() => {});
    turn.abort();
  };
  every(RETRY_MS, listen, signal);
}
