// The head of the notebook: the question, and once the run has ended, what it found.

import { $, counted, el, fill, whenChanged } from "./dom.js";
import { linkTerms } from "./knowledge.js";
import { ENGINES } from "./labels.js";

export function showSummary({ task: { title, problem, engine }, state: { result, usage } }) {
  draw({ title, problem, engine, result, usage });
}

const draw = whenChanged(({ title, problem, engine, result, usage }) => {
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
    isFinished && findings(result),
  );
});

const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code", {}, part) : part));

function findings({
  answer,
  figures,
  goals,
  criteria,
  warnings,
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
    changes && el("h2.label", {}, "Changed since the first run"),
    changes && el("ul", {}, changes.map((change) => el("li", {}, withCode(change)))),
  ];
  return linkTerms(el("section.findings.with-terms", { ariaLabel: "Findings" }, parts));
}
