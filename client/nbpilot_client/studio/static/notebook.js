// The live notebook. A cell's element is kept for as long as its key is, so plots never flicker.

import { $, el, followEnd, rendered, scrollable, sentence, toast, withCode } from "./dom.js";
import { openEditor, placeEditors, sourceOf } from "./editor.js";
import { linkTerms } from "./knowledge.js";
import { showPane } from "./panes.js";

const notebook = $("#notebook");
const follow = followEnd($("#center"));
const elements = new Map();

let run;
let lastDecision;
let wasFinished;

export function showNotebook(changed) {
  const isAnother = changed !== run;
  run = changed;
  if (isAnother) elements.clear();
  arrange();
  placeEditors(run, (cell) => elements.get(cell.key));
  notebook.classList.toggle("editable", run.state.actions.includes("edit"));
  scroll(isAnother);
}

$("#toggle-code").onclick = ({ target }) => {
  target.textContent = notebook.classList.toggle("without-code") ? "Show code" : "Hide code";
};

export function reveal(isWanted) {
  const cell = run.cells.find(isWanted);
  const element = elements.get(cell?.key);
  showPane("notebook");
  follow(false);
  element?.scrollIntoView({ block: "start" });
  element?.animate({ backgroundColor: ["#6495ed40", "transparent"] }, 1200);
  return element;
}

export function editProposedCode() {
  const element =
    reveal((cell) => cell.content.failure) ??
    reveal((cell) => cell.status === "pending" && cell.kind === "code") ??
    reveal((cell) => cell.status === "pending");
  element?.querySelector(".edit").click();
}

function arrange() {
  const { cells } = run;
  const keys = new Set(cells.map((cell) => cell.key));
  for (const key of elements.keys()) if (!keys.has(key)) elements.delete(key);
  for (const cell of cells) if (!elements.has(cell.key)) elements.set(cell.key, build(cell));
  const wanted = cells.map((cell) => elements.get(cell.key));
  for (const element of [...notebook.children]) if (!wanted.includes(element)) element.remove();
  let next = null;
  for (const element of wanted.reverse()) {
    if (!element.isConnected) notebook.insertBefore(element, next);
    next = element;
  }
  // Moving an element takes its focus away, so that is done only if the order has changed.
  const shown = [...notebook.children].reverse();
  if (shown.some((element, index) => element !== wanted[index]))
    notebook.append(...wanted.reverse());
}

function build(cell) {
  const { html, criteria, failure } = cell.content;
  const element = el(`section.cell.is-${cell.kind}.${cell.status}`, { data: { cell: cell.id } });
  if (criteria) element.append(checks(criteria));
  else if (cell.kind === "code") element.append(rendered("div.body", html));
  else element.append(linkTerms(rendered("div.body.with-terms", html)));
  element.classList.toggle("outdated", cell.outdated);
  if (failure) element.append(setback(failure));
  if (cell.original && cell.kind === "code" && cell.status !== "stale")
    element.append(editedNote(cell));
  if (cell.file) {
    const onclick = () => openEditor(run.cells.find(({ key }) => key === cell.key));
    element.prepend(
      el(
        "button.edit",
        { onclick, ariaLabel: `Edit this ${cell.kind === "code" ? "code" : "text"}` },
        "Edit",
      ),
    );
  }
  return element;
}

function setback({ name, message, traceback }) {
  const details = el(
    "details",
    {},
    el("summary", {}, "Traceback"),
    scrollable(el("pre", {}, traceback)),
  );
  const cause = name === "ChecksFailed" ? sentence(message) : `${name}: ${message}`;
  return el("div.setback", { role: "alert" }, el("p.error", {}, cause), traceback && details);
}

function editedNote(cell) {
  const onclick = () => {
    const file = { name: cell.file, content: cell.original, was: sourceOf(cell) };
    run.edit(file, cell.status === "pending" ? run.state.decision.id : undefined).catch(toast);
  };
  const label = cell.status === "pending" ? "Undo my edit" : "Undo my edit and redo from here";
  return el(
    "p.edited.muted.small",
    {},
    "Edited by you. ",
    cell.file && el("button.link", { onclick }, label),
  );
}

function checks(criteria) {
  const item = ({ expression, sentence: words, passed, superseded }) =>
    el(
      passed ? "li.passed" : "li.missed",
      {},
      words ? el("span", { title: expression }, withCode(words)) : el("code", {}, expression),
      superseded && " failed, and was then replaced",
    );
  return el("ul.verdicts", { ariaLabel: "Checked in the kernel" }, criteria.map(item));
}

function scroll(isAnother) {
  const { decision, result } = run.state;
  const isFinished = ["completed", "goal_not_met"].includes(result?.status);
  const awaited = run.task.status === "waiting" ? decision.id : null;
  if (isAnother && $(".editor")) {
    showFromTop($(".editor").parentNode);
  } else if (isFinished && (isAnother || !wasFinished)) {
    follow(false);
    $("#center").scrollTo(0, 0);
  } else if (awaited && (isAnother || awaited !== lastDecision) && !$(".editor :focus")) {
    const failed = $(".setback", notebook);
    showFromTop(failed ?? $(".pending", notebook), failed ? "center" : "start");
  } else if (run.cells.some((cell) => cell.status === "stale")) {
    follow(false); // the end is what was gone back over, not where the work is
  } else {
    follow(isAnother || Boolean(lastDecision && !awaited) || undefined);
  }
  [lastDecision, wasFinished] = [awaited, isFinished];
}

function showFromTop(element, block = "start") {
  follow(!element);
  const show = () => element?.scrollIntoView({ block });
  show();
  // The plots above have their height only once they are decoded.
  Promise.allSettled([...notebook.querySelectorAll("img")].map((image) => image.decode())).then(
    show,
  );
}
