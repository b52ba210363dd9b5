// The message pane.

import { $, el, followEnd, rendered, sentence } from "./dom.js";
import { linkTerms, lookUp } from "./knowledge.js";
import { TOOL_STATUSES } from "./labels.js";
import { reveal } from "./notebook.js";

const pane = $("#messages");
const follow = followEnd(pane);

let run;
let shown = 0;

export function showMessages(changed) {
  const isAnother = changed !== run;
  if (isAnother) pane.replaceChildren();
  const fresh = changed.messages.slice(isAnother ? 0 : shown);
  [run, shown] = [changed, changed.messages.length];
  // The dock shows a prompt for as long as it stands, and the outline shows the stages.
  for (const message of fresh.filter(({ kind }) => !["prompt", "stage"].includes(kind))) {
    const last = pane.lastElementChild;
    if (message.kind === "check" && last?.matches(".check")) last.remove(); // the same checks, later
    pane.append(build(message));
  }
  follow(isAnother || fresh.some(({ kind }) => ["asked", "decision"].includes(kind)) || undefined);
}

function build(message) {
  const { kind, text, status } = message;
  const line = (...parts) => el(`div.message.${kind}.${status ?? ""}`, {}, parts);
  switch (kind) {
    case "reply":
      return line(linkTerms(rendered("div.cell.with-terms", message.html)), change(message), sources(message));
    case "tool":
      return line(el("code", {}, message.tool), ` ${Object.values(message.arguments).join(", ").slice(0, 80)} `, el("b", {}, TOOL_STATUSES[status]));
    case "why":
      return line(linkTerms(el("span.with-terms", {}, text)));
    case "check":
      return el(`div.message.check.${/^(\d+) of \1 /.test(text) ? "ok" : "error"}`, {}, text);
    case "decision":
      return line(sentence(text));
    case "ended":
      return line(cause(text));
    default:
      return line(text);
  }
}

/** Without its last line, which says how to go on in a terminal. */
export const cause = (ending) => ending.replace(/\n(Go on|Answer) with: nbpilot .*$/, "");

function sources(message) {
  const source = ({ kind, id, title, url }) => {
    if (url?.startsWith("https://")) return el("a.chip", { href: url, target: "_blank", rel: "noopener noreferrer" }, title || id);
    const onclick = () => (kind === "cell" ? reveal((cell) => cell.id === id) : lookUp(id));
    return el("button.chip", { onclick }, title || id);
  };
  return message.sources.length && el("div.sources", {}, el("small.muted", {}, "Sources"), message.sources.map(source));
}

function change({ version, diff }) {
  const line = (text) => el(`span.${{ "+": "added", "-": "removed", "@": "muted" }[text[0]] ?? ""}`, {}, `${text}\n`);
  const lines = el("pre", {}, diff.split("\n").map(line));
  return version && el("details.diff", { open: true }, el("summary", {}, `Now version ${version}`), lines);
}
