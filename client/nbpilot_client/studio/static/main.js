// Wires the panes to the run that the address names.

import { get } from "./api.js";
import { showDock } from "./dock.js";
import { $, toast } from "./dom.js";
import "./keys.js";
import { setUpKnowledge, useKnowledgeOf } from "./knowledge.js";
import { STATUSES } from "./labels.js";
import { showMessages } from "./messages.js";
import { showNotebook } from "./notebook.js";
import { showOutline } from "./outline.js";
import { showPane } from "./panes.js";
import { Run } from "./run.js";
import { refreshRuns } from "./runs.js";
import { restoreStart, showEngine } from "./start.js";
import { showSummary } from "./summary.js";
import { takeTokenFromAddress } from "./token.js";

const LIST_MS = 4000;

let run = null;
let isDescribed = false;

function show(changed) {
  const { status } = changed.task;
  const title = changed.task.name || changed.task.title;
  const badge = $("#status");
  if (badge.textContent !== STATUSES[status]) refreshRuns(changed.id);
  Object.assign(badge, { textContent: STATUSES[status], className: `badge of-run ${status}` });
  $("#bar-title").textContent = title;
  document.title = `${status === "waiting" ? "● " : ""}${title} · nbpilot`;
  document.body.dataset.view = "run";
  for (const draw of [showDock, showSummary, showOutline, showMessages, showNotebook])
    draw(changed);
}

function lose(error) {
  toast(error.status === 404 ? new Error("That run is gone. It may have been deleted.") : error);
  location.hash = "";
}

function route() {
  takeTokenFromAddress();
  const id = new URLSearchParams(location.hash.slice(1)).get("run");
  run?.close();
  run = id && new Run(id, { onChange: show, onLost: lose });
  useKnowledgeOf(run);
  document.body.dataset.view = run ? "loading" : "start";
  document.title = "nbpilot studio";
  showPane("notebook");
  if (!run) $("#start").problem.focus({ preventScroll: true });
  refreshRuns(id);
  describe();
}

async function describe() {
  const studio = isDescribed ? null : await get("/api/studio").catch(() => null);
  if (!studio || isDescribed) return;
  isDescribed = true;
  showEngine(studio);
  setUpKnowledge(studio);
}

for (const button of document.querySelectorAll("[data-export]")) {
  const form = button.dataset.export;
  button.onclick = () => {
    $("#exports").hidePopover();
    run.download(`export/${form}`, `${run.id}${button.dataset.ending}`).catch(toast);
  };
}

addEventListener("hashchange", route);
addEventListener("outdated", () => {
  run?.refresh();
  refreshRuns();
  describe();
});
setInterval(() => document.hidden || refreshRuns(), LIST_MS);
route();
restoreStart();
