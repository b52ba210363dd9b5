// The open run: keeps up with it, by events or else by polling, and sends what the user does.

import { download, get, request, send, sessionPath, showConnection } from "./api.js";

const POLL_MS = 2000;
const KEYS_PER_REQUEST = 100;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const isUnderWay = (task) => ["active", "waiting"].includes(task?.status);

export class Run {
  messages = [];
  cells = [];
  #closing = new AbortController();
  #lastLoad = Promise.resolve();
  #nextLoad = null;
  #isListening = false;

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

  edit(file, decision_id) {
    return this.#change(send(`${this.path}/files`, { files: [file], decision_id }, "PUT"));
  }

  /** Resolves when the turn has ended. Its progress and its reply come as messages. */
  ask(message) {
    setTimeout(() => this.refresh(), 200);
    return this.#change(send("/api/conversation", { message, conversationId: this.id }));
  }

  search = (tool, query) => send(`${this.path}/tools`, { tool, query });

  variable = (name) => send(`${this.path}/variables`, { name });

  download = (part, name) => download(`${this.path}/${part}`, name);

  /** However many events come at once, one request is under way, and one more follows it. */
  refresh() {
    this.#nextLoad ??= this.#lastLoad.then(() => {
      this.#nextLoad = null;
      return this.#load().catch((error) => this.#report(error));
    });
    return (this.#lastLoad = this.#nextLoad);
  }

  async #change(sending) {
    try {
      return await sending;
    } finally {
      await this.refresh();
    }
  }

  #report(error) {
    if (this.#closing.signal.aborted) return;
    showConnection(error);
    if ([404, 422].includes(error.status)) this.onLost(error);
    if (error.status === undefined) reportError(error);
  }

  async #load() {
    const { signal } = this.#closing;
    const { task, state, messages, virtual_files } = await get(
      `${this.path}?after=${this.messages.length}`,
      { signal },
    );
    showConnection(null);
    if (task.revision === this.task?.revision) return;
    const cells = await this.#withContents(state.cells);
    signal.throwIfAborted();
    this.messages.push(...messages);
    Object.assign(this, { task, state, cells, files: virtual_files });
    this.onChange(this);
    this.#listen();
  }

  /** Fetches only what is new. A cell that has changed again meanwhile stays as it last was. */
  async #withContents(outlines) {
    const known = Object.fromEntries(this.cells.map(({ key, content }) => [key, content]));
    const missing = outlines.filter(({ key }) => !known[key]).map(({ key }) => ["key", key]);
    while (missing.length) {
      const query = new URLSearchParams(missing.splice(0, KEYS_PER_REQUEST));
      Object.assign(
        known,
        await get(`${this.path}/cells?${query}`, { signal: this.#closing.signal }),
      );
    }
    const asBefore = ({ id }) =>
      this.cells.find((cell) => cell.id === id && cell.status !== "stale") ?? [];
    return outlines.flatMap((cell) =>
      known[cell.key] ? { ...cell, content: known[cell.key] } : asBefore(cell),
    );
  }

  async #listen() {
    // A browser allows six connections to a host, so a tab in the background gives its own up.
    if (this.#isListening || document.hidden || !isUnderWay(this.task)) return;
    this.#isListening = true;
    try {
      const headers = { "Last-Event-ID": String(this.messages.length) };
      const response = await request(`${this.path}/events`, {
        headers,
        signal: this.#closing.signal,
      });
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
      this.#listen();
      await pause(POLL_MS);
    }
  }
}
