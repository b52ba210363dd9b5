// The head of the notebook: the question, and once the run has ended, what it found.

import { $, counted, el, fill, whenChanged, withCode } from "./dom.js";
import { linkTerms } from "./knowledge.js";
import { ENGINES } from "./labels.js";
import { openApply, openRerun, reword } from "./reuse.js";
import { openDelete, openRename } from "./runs.js";

let run;

export function showSummary(changed) {
  run = changed;
  const { name, title, problem, engine } = run.task;
  const { result, usage, artifacts, sources } = run.state;
  const can = { apply: artifacts.includes("model.pkl"), rerun: sources.length > 0 };
  draw({ title: name || title, problem, engine, result, usage, can });
}

const draw = whenChanged(({ title, problem, engine, result, usage, can }) => {
  const offer = (label, open) => el("button", { onclick: () => open(run) }, label);
  const named = (open) => () => open({ id: run.id, name: run.task.name, title });
  const cost = usage.model_calls
    ? `: ${counted(usage.model_calls, "call")}, US$ ${usage.cost_usd.toFixed(2)}`
    : "";
  const byline = el("p.muted.small", {}, `Written by ${ENGINES[engine] ?? engine}${cost}`);
  const isFinished = ["completed", "goal_not_met"].includes(result?.status);
  fill(
    $("#summary"),
    el("h1", {}, title),
    el("p.question", {}, problem),
    byline,
    el(
      "div.buttons",
      {},
      isFinished && can.apply && offer("Apply the model", openApply),
      isFinished && can.rerun && offer("Rerun on new data", openRerun),
      can.rerun && offer("Start again with this data", reword),
      offer("Rename", named(openRename)),
      offer("Delete", named(openDelete)),
    ),
    isFinished && findings(result),
  );
});

function findings({
  answer,
  figures,
  goals,
  criteria,
  warnings,
  names_controls,
  changes,
  opens_with_summary,
  verdict: verified,
}) {
  const figure = ([label, value]) =>
    el("div", {}, el("dt", {}, `Holdout ${label}`), el("dd", {}, value));
  const verdict = (isGood, text) => el(isGood ? "li.passed" : "li.missed", {}, text);
  const passed = criteria.filter((check) => check.passed).length;
  const verdicts = el(
    "ul.verdicts",
    {},
    goals
      .filter(({ value }) => value !== null)
      .map(({ goal, met }) => verdict(met, `Goal ${goal}: ${met ? "met" : "missed"}.`)),
    verdict(
      passed === criteria.length,
      `${passed} of ${criteria.length} acceptance checks passed in the kernel.`,
    ),
    verified &&
      verdict(
        verified.passed,
        `${verified.passed ? "Verified" : "Failed verification"} on ${verified.at}. ${verified.message}`,
      ),
    warnings.map((warning) => el("li.warning", {}, withCode(warning))),
  );
  const numbers = Object.entries(figures).map(figure);
  const parts = [
    !opens_with_summary && answer && el("p.answer", {}, answer),
    numbers.length && el("dl.figures", {}, numbers),
    verdicts,
    names_controls &&
      el("p.muted.small", {}, "“Start again with this data” has the controls that these name."),
    changes && el("h2.label", {}, "Changed since the first run"),
    changes &&
      el(
        "ul",
        {},
        changes.map((change) => el("li", {}, withCode(change))),
      ),
  ];
  return linkTerms(el("section.findings.with-terms", { ariaLabel: "Findings" }, parts));
}
