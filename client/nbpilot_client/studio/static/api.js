// Calls to the studio's API.

import { $, el } from "./dom.js";
import { askForToken, token } from "./token.js";

const MAX_UPLOAD_BYTES = 2 ** 30 - 1000;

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
  save(await (await request(path)).blob(), name);
}

export function save(content, name) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Resolves to the id by which later requests name the file. */
export async function upload(file) {
  // A refusal in mid-upload would reach us only as a cut connection.
  if (file.size > MAX_UPLOAD_BYTES)
    throw new Error(
      `${file.name} exceeds 1 GB. A run on it that you start in a terminal can be watched here.`,
    );
  const form = new FormData();
  form.append("files", file);
  return (await send("/api/uploads", form)).uploads[0].id;
}

export function showConnection(error) {
  $("#offline").hidden = error?.status !== 0;
}
