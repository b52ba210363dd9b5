// What the user is being asked: the step, why it comes now, its checks and the options.

import { el, scrollable, withCode } from "./dom.js";
import { linkTerms } from "./knowledge.js";

export function describeDecision(decision, act) {
  const { kind, position, title, why, checks, candidates, options } = decision;
  const headings = {
    code: [`Step ${position}`, title],
    scratch: ["Scratch code"],
    plan: ["A change of plan"],
    clarification: ["A question for you"],
  };
  const [label, heading] = headings[kind];
  const answer = (feedback, index) =>
    option({ title: feedback }, index, () => act("answer", { feedback }));
  const candidate = (way, index) =>
    option(way, index, () => way.selected || act("select_candidate", { candidate_id: way.id }));
  const hasFailed = decision.cells.some((cell) => cell.failure);
  const described = el(
    "div.awaited",
    { data: { decision: decision.id } },
    el("small.label", {}, label),
    heading && el("h2", {}, heading),
    hasFailed &&
      el(
        "p.error",
        {},
        "Your edit failed. The error is under its cell: mend the edit, or undo it.",
      ),
    why && linkTerms(el("p.with-terms", {}, why)),
    kind === "plan" && planChange(decision),
    candidates.map(candidate),
    options.map(answer),
    checks.length &&
      el(
        "div.acceptance",
        {},
        el("small.label", {}, "Done when"),
        checks.map(({ expression, sentence }) =>
          sentence ? el("p", { title: expression }, withCode(sentence)) : el("code", {}, expression),
        ),
      ),
  );
  return scrollable(described);
}

function option({ title, rationale, recommended, selected }, index, onclick) {
  const key = index < 9 && String(index + 1);
  const reason = el(
    "small",
    {},
    recommended && el("em", {}, "Recommended. "),
    rationale && el("span", {}, rationale),
  );
  const properties = {
    type: "button",
    onclick,
    ariaPressed: String(Boolean(selected)),
    data: { key },
  };
  return el(
    "button.option",
    properties,
    el("b", {}, title),
    key && el("kbd", { ariaHidden: "true" }, key),
    reason,
  );
}

function planChange({ steps_now, steps_proposed }) {
  const dropped = steps_now.filter((title) => !steps_proposed.includes(title));
  const proposed = (title) =>
    el("li", {}, steps_now.includes(title) ? title : el("ins", {}, title));
  return el(
    "ul.plan",
    {},
    steps_proposed.map(proposed),
    dropped.map((title) => el("li", {}, el("del", {}, title))),
  );
}
