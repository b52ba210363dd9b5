// Controls for exactly the actions that are possible now.

import { describeDecision } from "./decision.js";
import { $, el, fill, scrollable, sentence, toast, whenChanged } from "./dom.js";
import { draftsOf, keepDraft } from "./drafts.js";
import { editProposedCode } from "./notebook.js";
import { reword } from "./reuse.js";
import { openVariables } from "./variables.js";

const dock = $("#dock");
const activity = el("p.activity");
const controls = el("fieldset");
const drawer = el("div.drawer");
dock.append(activity, controls);

let run;
let isTalking = false;

export function showDock(changed) {
  run = changed;
  const { actions, decision, result, fault, note, step } = run.state;
  const isActive = run.task.status === "active";
  const doing = step
    ? `Step ${step.position}: ${step.title}`
    : result
      ? "Working on your follow-up"
      : "Planning";
  activity.textContent = isActive ? note || doing : "";
  const ending = result ? result.message : !isActive && note;
  draw({
    id: run.id,
    status: run.task.status,
    isStepped: run.task.hitl_enabled,
    actions,
    decision,
    fault,
    ending,
    hasEdits: run.cells.some(
      (cell) => cell.original && cell.status === "ran" && cell.kind === "code",
    ),
    isBlank: !run.cells.length,
    engine: run.task.engine,
  });
}

const draw = whenChanged((shown) => {
  const { status, isStepped, actions, decision, fault, ending, hasEdits, isBlank, engine } = shown;
  const isRefused = status === "failed" && isBlank;
  const isOverBudget = status === "paused" && ending && ending.includes("Most to spend");
  const offered = (action, control) => actions.includes(action) && control;
  const plain = (action, label, key, style) =>
    offered(
      action,
      button(label, key, () => act(action), style),
    );
  const isWaiting = status === "waiting";
  const isPlan = decision?.kind === "plan";
  const hadFocus = dock.contains(document.activeElement);
  drawer.replaceChildren();
  fill(
    controls,
    fault && el("p.error", { role: "alert" }, sentence(fault)),
    isWaiting && describeDecision(decision, act),
    offered(
      "resume",
      ending && scrollable(el(status === "failed" ? "p.ending.error" : "p.ending", {}, ending)),
    ),
    status === "failed" &&
      hasEdits &&
      el("p", {}, "If your edit of an earlier cell is the cause, edit it again or undo it there."),
    isOverBudget && spendingMore(),
    offered(
      "answer",
      writing("answer", "Your answer", "Answer", (feedback) => run.act("answer", { feedback })),
    ),
    offered(
      "ask",
      writing("ask", "Ask about this notebook, or ask for a change", "Send", ask, "m"),
    ),
    el(
      "div.buttons",
      {},
      plain("accept", isPlan ? "Accept the change" : "Accept and run", "a", "primary"),
      plain("reject", isPlan ? "Keep the plan" : "Do not run it", "k"),
      (isRefused || (isBlank && decision?.kind === "clarification")) &&
        button("Reword the question", "w", () => reword(run), isRefused ? "primary" : ""),
      // The built-in engine would refuse the same words again.
      !(isRefused && engine === "builtin") &&
        !isOverBudget &&
        plain(
          "resume",
          status === "failed" ? "Try again" : "Resume",
          "a",
          isRefused ? "" : "primary",
        ),
      isWaiting && offered("edit", button("Edit", "e", editProposedCode)),
      offered(
        "regenerate",
        button("Regenerate", "r", () => open(regenerating())),
      ),
      plain("skip", "Skip", "s"),
      offered(
        "reset",
        button("Go back", "b", () => open(goingBack(decision))),
      ),
      isWaiting && isStepped && button("Variables", "v", () => openVariables(run)),
      plain("continue", "Continue unattended", "c"),
      plain("step_in", "Step in", "i"),
      plain("quit", "Pause", "q"),
      plain("cancel", isWaiting ? "Cancel the run" : "Stop"),
    ),
    drawer,
  );
  // Never a button, since a second Enter would accept code that nobody has read.
  if (hadFocus) ((isTalking && $("textarea", controls)) || dock).focus({ preventScroll: true });
  isTalking &&= !actions.includes("ask");
});
dock.tabIndex = -1;

function button(label, key, onclick, style = "") {
  return el(
    `button.${style}`,
    { type: "button", onclick, data: { key } },
    label,
    key && el("kbd", { ariaHidden: "true" }, key),
  );
}

async function busy(work) {
  if (controls.disabled) return;
  if (dock.contains(document.activeElement)) dock.focus({ preventScroll: true });
  controls.disabled = true;
  await work().catch((error) => error.message === run.state.fault || toast(error));
  controls.disabled = false;
}

function act(action, details) {
  const isEditing = ["accept", "continue"].includes(action) && $(".pending .editor");
  if (isEditing) toast(new Error("Save or cancel your edit first."));
  else busy(() => run.act(action, details));
}

function open(form) {
  form.append(
    el(
      "button",
      { type: "button", onclick: () => drawer.replaceChildren(), data: { cancel: "true" } },
      "Cancel",
    ),
  );
  drawer.replaceChildren(form);
  form.elements[0].focus();
  form.scrollIntoView({ block: "nearest" });
}

/** The turn may take minutes, during which Stop has to work. So this does not wait for it. */
async function ask(message) {
  const asked = run;
  isTalking = true;
  asked.ask(message).catch((error) => {
    toast(error);
    keepDraft(asked.id, "ask", message);
    if (asked === run && $("textarea", controls)) $("textarea", controls).value = message;
  });
}

function writing(purpose, placeholder, label, submit, key) {
  const { id } = run;
  const value = draftsOf(id)[purpose] ?? "";
  const text = el("textarea", {
    value,
    placeholder,
    ariaLabel: placeholder,
    required: true,
    rows: 2,
    data: { key },
  });
  const form = el("form.writing", {}, text, el("button.primary", {}, label));
  text.oninput = () => keepDraft(id, purpose, text.value);
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    busy(async () => {
      await submit(text.value);
      keepDraft(id, purpose, null);
      text.value = "";
    });
  };
  return form;
}

const regenerating = () =>
  writing("regenerate", "What should change?", "Write it again", (feedback) =>
    run.act("regenerate", { feedback }),
  );

function spendingMore() {
  const amount = el("input", { type: "number", min: 0, step: "any", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    act("resume", { max_cost: amount.valueAsNumber });
  };
  const label = el("label", {}, "Most to spend, US$ ", amount);
  return el("form.writing", { onsubmit }, label, el("button.primary", {}, "Resume"));
}

function goingBack({ earlier_steps }) {
  const all = Object.entries(earlier_steps);
  // A step that the data did not need would only be passed over again.
  const written = all.filter(
    ([id]) => id === run.state.step?.id || run.cells.some(({ step }) => step === id),
  );
  const options = (written.length ? written : all).map(([value, title]) =>
    el("option", { value }, title),
  );
  const steps = el("select", { ariaLabel: "Step to go back to" }, options);
  steps.selectedIndex = options.length - 1;
  const onsubmit = (event) => {
    event.preventDefault();
    act("reset", { step_id: steps.value });
  };
  const advice = el(
    "small.muted",
    {},
    "The notebook as it is now, with any edits, is kept as a version.",
  );
  return el(
    "form.writing",
    { onsubmit },
    steps,
    advice,
    el("button.primary", {}, "Redo from there"),
  );
}
