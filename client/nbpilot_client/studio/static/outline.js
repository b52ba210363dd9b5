// The open run's stages, files and versions.

import { $, counted, el, fill, toast, whenChanged } from "./dom.js";
import { reveal } from "./notebook.js";

const [stages, files, versions] = [el("div"), el("div"), el("div")];
$("#outline").append(stages, files, versions);

const unfolded = new Map(); // the user's wish for a stage; else only the current one is open

let run;

export function showOutline(changed) {
  if (changed !== run) unfolded.clear();
  run = changed;
  const { inputs, artifacts, actions, decision } = run.state;
  drawStages(run.task.stages);
  drawFiles({ inputs, artifacts });
  const restorable = actions.includes("restore") ? Object.keys(decision.versions) : [];
  drawVersions({ all: run.state.versions, restorable });
}

const drawStages = whenChanged((all) => {
  const step = ({ id, title, status }) => {
    const onclick = () => reveal((cell) => cell.step === id);
    const properties = {
      onclick,
      disabled: status === "ahead",
      ariaCurrent: status === "current" ? "step" : null,
    };
    return el("li", {}, el(`button.step.${status}`, properties, title));
  };
  const stage = ({ id, title, steps }) => {
    const done = steps.filter(({ status }) => ["done", "skipped"].includes(status)).length;
    const count =
      done && done === steps.length
        ? el("small.added", {}, "✓")
        : el("small", {}, `${done}/${steps.length}`);
    const open = unfolded.get(id) ?? steps.some(({ status }) => status === "current");
    const summary = el(
      "summary",
      { onclick: () => unfolded.set(id, !summary.parentNode.open) },
      el("span", { title }, title),
      count,
    );
    return el("details.fold", { open }, summary, el("ul", {}, steps.map(step)));
  };
  fill(stages, all.length && el("h2", {}, "Stages"), all.map(stage));
});

const drawFiles = whenChanged(({ inputs, artifacts }) => {
  const input = ({ name, rows, width, columns }) => {
    const column = ({ name, kind }) => el("li", {}, el("span", {}, name), el("small", {}, kind));
    const more = width > columns.length && el("li.muted", {}, `and ${width - columns.length} more`);
    const size = el(
      "small",
      { title: `${counted(rows, "row")}, ${counted(width, "column")}` },
      `${rows.toLocaleString("en")} × ${width}`,
    );
    return el(
      "details.fold.input",
      {},
      el("summary", {}, el("span", {}, name), size),
      el("ul", {}, columns.map(column), more),
    );
  };
  const artifact = (name) =>
    el(
      "div.file",
      {},
      downloading(name, `artifacts/${encodeURIComponent(name)}`, name.split("/").at(-1)),
    );
  fill(
    files,
    inputs.length + artifacts.length && el("h2", {}, "Files"),
    inputs.map(input),
    artifacts.map(artifact),
  );
});

const drawVersions = whenChanged(({ all, restorable }) => {
  const item = ({ version, label }) => {
    const onclick = () => run.act("restore", { version }).catch(toast);
    const restore =
      restorable.includes(String(version)) &&
      el("button.link", { onclick, ariaLabel: `Restore version ${version}` }, "Restore");
    return el(
      "div.file.version",
      {},
      downloading(
        `${version}. ${label}`,
        `versions/${version}/ipynb.zip`,
        `version-${version}.zip`,
      ),
      restore,
    );
  };
  const isOnlyTheNotebook = all.length === 1 && all[0].complete && !restorable.length;
  fill(versions, all.length && !isOnlyTheNotebook && [el("h2", {}, "Versions"), all.map(item)]);
});

function downloading(label, part, name) {
  return el(
    "button.download",
    { title: `Download ${name}`, onclick: () => run.download(part, name).catch(toast) },
    label,
  );
}
