// The message pane.

import { $, el, followEnd, rendered, scrollable } from "./dom.js";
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
  for (const message of fresh.filter(isWorthShowing)) {
    const last = pane.lastElementChild;
    if (message.kind === "check" && last?.matches(".check")) last.remove(); // the same checks, later
    pane.append(build(message));
  }
  if (!isAnother && fresh.at(-1)?.kind === "reply") {
    follow(false); // a long reply is read from its question down
    [...pane.querySelectorAll(".asked")].at(-1).scrollIntoView({ block: "start" });
    return;
  }
  follow(isAnother || fresh.some(({ kind }) => ["asked", "decision"].includes(kind)) || undefined);
}

/** The dock shows a prompt while it stands, the outline shows stages, and notes recur at each turn. */
function isWorthShowing({ id, kind, text, actions }) {
  if (kind === "note") return run.messages.find((other) => other.text === text).id === id;
  return kind === "prompt" ? actions.includes("answer") : kind !== "stage";
}

const gist = (given) =>
  Object.values(given)
    .filter((value) => typeof value === "string")
    .join(", ")
    .slice(0, 80);

function build(message) {
  const { kind, text, status } = message;
  const line = (...parts) => el(`div.message.${kind}.${status ?? ""}`, {}, parts);
  switch (kind) {
    case "reply":
      return line(
        linkTerms(rendered("div.cell.with-terms", message.html)),
        change(message),
        sources(message),
      );
    case "tool":
      return line(
        el("code", {}, message.tool),
        ` ${gist(message.arguments)} `,
        el("b", {}, TOOL_STATUSES[status]),
      );
    case "why":
      return line(linkTerms(el("span.with-terms", {}, text)));
    case "check":
      return el(`div.message.check.${/^(\d+) of \1 /.test(text) ? "ok" : "error"}`, {}, text);
    case "failure":
      return line(text, message.source && attempt(message));
    case "decision":
      return line(text, message.source && attempt(message, "As you wrote it"));
    default:
      return line(text);
  }
}

/** A failed cell is taken out of the notebook, so this is the one place to see it. */
function attempt({ source, traceback }, label = "The cell and its traceback") {
  const summary = el("summary", {}, label);
  return el(
    "details.diff",
    {},
    summary,
    scrollable(el("pre", {}, source)),
    traceback && scrollable(el("pre", {}, traceback)),
  );
}

function sources(message) {
  const source = ({ kind, id, title, url }) => {
    if (url?.startsWith("https://"))
      return el("a.chip", { href: url, target: "_blank", rel: "noopener noreferrer" }, title || id);
    const onclick = () => (kind === "cell" ? reveal((cell) => cell.id === id) : lookUp(id));
    return el("button.chip", { onclick }, title || id);
  };
  return (
    message.sources.length &&
    el("div.sources", {}, el("small.muted", {}, "Sources"), message.sources.map(source))
  );
}

function change({ version, diff }) {
  const line = (text) =>
    el(`span.${{ "+": "added", "-": "removed", "@": "muted" }[text[0]] ?? ""}`, {}, `${text}\n`);
  const lines = scrollable(el("pre", {}, diff.split("\n").map(line)));
  return (
    version &&
    el("details.diff", { open: true }, el("summary", {}, `Now version ${version}`), lines)
  );
}
