// Calls to the studio's API.

import { $, el } from "./dom.js";
import { askForToken, token } from "./token.js";

export const sessionPath = (id) => `/api/sessions/${encodeURIComponent(id)}`;

export async function request(path, { headers, ...options } = {}) {
  const authorization = token() && { Authorization: `Bearer ${token()}` };
  let response;
  try {
    response = await fetch(path, { ...options, headers: { ...authorization, ...headers } });
  } catch {
    throw Object.assign(new Error("The studio does not answer. Is it running?"), { status: 0 });
  }
  if (response.ok) return response;
  if (response.status === 401) askForToken();
  const { error = `${response.status} ${response.statusText}`, fields } = await response
    .json()
    .catch(() => ({}));
  throw Object.assign(new Error(error), { status: response.status, fields });
}

export const get = async (path, options) => (await request(path, options)).json();

export function send(path, body, method = "POST") {
  if (body instanceof FormData) return get(path, { method, body });
  return get(path, {
    method,
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  });
}

/** A plain link could not carry the token. */
export async function download(path, name) {
  const content = await (await request(path)).arrayBuffer();
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function showConnection(error) {
  $("#offline").hidden = error?.status !== 0;
}
