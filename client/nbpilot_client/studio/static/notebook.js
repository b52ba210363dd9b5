// The live notebook. A cell's element is kept for as long as its key is, so plots never flicker.

import { $, el, followEnd, rendered } from "./dom.js";
import { openEditor } from "./editor.js";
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
  arrange(isAnother);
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
    reveal((cell) => cell.status === "pending" && cell.kind === "code") ??
    reveal((cell) => cell.status === "pending");
  element?.querySelector(".edit").click();
}

function arrange(isAnother) {
  const { cells } = run;
  const keys = new Set(cells.map((cell) => cell.key));
  for (const key of elements.keys()) if (!keys.has(key)) elements.delete(key);
  for (const cell of cells) if (!elements.has(cell.key)) elements.set(cell.key, build(cell));
  const wanted = cells.map((cell) => elements.get(cell.key));
  // An open editor stays even if its cell has gone, so that nothing typed is lost.
  const stays = (element) => wanted.includes(element) || (!isAnother && $(".editor", element));
  for (const element of [...notebook.children]) if (!stays(element)) element.remove();
  let next = null;
  for (const element of wanted.reverse()) {
    if (!element.isConnected) notebook.insertBefore(element, next);
    next = element;
  }
  // Moving an element takes its focus away, so that is done only if the order has changed.
  const shown = [...notebook.children].filter((element) => wanted.includes(element)).reverse();
  if (shown.some((element, index) => element !== wanted[index]))
    notebook.append(...wanted.reverse());
}

function build(cell) {
  const { html, criteria } = cell.content;
  const element = el(`section.cell.is-${cell.kind}.${cell.status}`, { data: { cell: cell.id } });
  if (criteria) element.append(checks(criteria));
  else if (cell.kind === "code") element.append(rendered("div.body", html));
  else element.append(linkTerms(rendered("div.body.with-terms", html)));
  if (cell.file) {
    const onclick = () => openEditor(run, cell, element);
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

function checks(criteria) {
  const item = ({ expression, passed, superseded }) =>
    el(
      passed ? "li.passed" : "li.missed",
      {},
      el("code", {}, expression),
      superseded && " failed, and was then replaced",
    );
  return el("ul.verdicts", { ariaLabel: "Checked in the kernel" }, criteria.map(item));
}

function scroll(isAnother) {
  const { decision, result } = run.state;
  const isFinished = ["completed", "goal_not_met"].includes(result?.status);
  const awaited = run.task.status === "waiting" ? decision.id : null;
  if (isFinished && (isAnother || !wasFinished)) {
    follow(false);
    $("#center").scrollTo(0, 0);
  } else if (awaited && (isAnother || awaited !== lastDecision) && !$(".editor", notebook)) {
    showFromTop($(".pending", notebook));
  } else if (run.cells.some((cell) => cell.status === "stale")) {
    follow(false); // the end is what was gone back over, not where the work is
  } else {
    follow(isAnother || Boolean(lastDecision && !awaited) || undefined);
  }
  [lastDecision, wasFinished] = [awaited, isFinished];
}

function showFromTop(element) {
  follow(!element);
  const show = () => element?.scrollIntoView({ block: "start" });
  show();
  // The plots above have their height only once they are decoded.
  Promise.allSettled([...notebook.querySelectorAll("img")].map((image) => image.decode())).then(
    show,
  );
}
