// The open run: keeps up with it, by events or else by polling, and sends what the user does.

import { download, get, request, send, sessionPath, showConnection } from "./api.js";

const POLL_MS = 2000;
const KEYS_PER_REQUEST = 100;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const isUnderWay = (task) => ["active", "waiting"].includes(task.status);

export class Run {
  messages = [];
  contents = new Map(); // of each cell, by its key
  #closing = new AbortController();
  #refreshing = null;
  #isBehind = false;

  constructor(id, { onChange, onLost }) {
    Object.assign(this, { id, path: sessionPath(id), onChange, onLost });
    this.#watch();
  }

  close() {
    this.#closing.abort();
  }

  act(action, details = {}) {
    const decision_id = this.state.decision?.id;
    return this.#change(send(`${this.path}/actions`, { action, decision_id, ...details }));
  }

  edit(name, content, decision_id) {
    return this.#change(send(`${this.path}/files`, { files: [{ name, content }], decision_id }, "PUT"));
  }

  /** Resolves when the turn has ended. Its progress and its reply come as messages. */
  ask(message) {
    setTimeout(() => this.refresh(), 200);
    return this.#change(send("/api/conversation", { message, conversationId: this.id }));
  }

  search = (tool, query) => send(`${this.path}/tools`, { tool, query });

  variable = (name) => get(`${this.path}/variables?${new URLSearchParams({ name })}`);

  download = (part, name) => download(`${this.path}/${part}`, name);

  /** However many events come at once, one request is under way, and one more follows it. */
  refresh() {
    this.#isBehind = true;
    this.#refreshing ??= this.#catchUp().finally(() => (this.#refreshing = null));
    return this.#refreshing;
  }

  async #change(sending) {
    try {
      return await sending;
    } finally {
      await this.refresh();
    }
  }

  async #catchUp() {
    const { signal } = this.#closing;
    try {
      while (this.#isBehind) {
        this.#isBehind = false;
        await this.#load(signal);
      }
      showConnection(null);
    } catch (error) {
      if (signal.aborted) return;
      showConnection(error);
      if ([404, 422].includes(error.status)) this.onLost(error);
    }
  }

  async #load(signal) {
    const view = await get(`${this.path}?after=${this.messages.length}`, { signal });
    const keys = view.state.cells.map((cell) => cell.key);
    const missing = keys.filter((key) => !this.contents.has(key));
    if (view.task.revision === this.task?.revision && !missing.length) return;
    while (missing.length) {
      const query = new URLSearchParams(missing.splice(0, KEYS_PER_REQUEST).map((key) => ["key", key]));
      const found = await get(`${this.path}/cells?${query}`, { signal });
      for (const [key, content] of Object.entries(found)) this.contents.set(key, content);
    }
    for (const key of this.contents.keys()) if (!keys.includes(key)) this.contents.delete(key);
    this.messages.push(...view.messages);
    Object.assign(this, { task: view.task, state: view.state, files: view.virtual_files });
    signal.throwIfAborted();
    this.onChange(this);
    if (isUnderWay(this.task)) this.#listen();
  }

  #isListening = false;

  async #listen() {
    // A browser allows six connections to a host, so a tab in the background gives its own up.
    if (this.#isListening || document.hidden) return;
    this.#isListening = true;
    try {
      const headers = { "Last-Event-ID": String(this.messages.length) };
      const response = await request(`${this.path}/events`, { headers, signal: this.#closing.signal });
      const reader = response.body.getReader();
      while (!(await reader.read()).done && !document.hidden) this.refresh();
      await reader.cancel();
    } catch {
      await pause(POLL_MS); // polling covers for the stream meanwhile
    }
    this.#isListening = false;
  }

  async #watch() {
    while (!this.#closing.signal.aborted) {
      await this.refresh();
      if (this.task && isUnderWay(this.task)) this.#listen();
      await pause(POLL_MS);
    }
  }
}
