// Editing a cell in place. An edit outlives its cell's element, the page, and the cell itself.

import { $, el, sentence } from "./dom.js";
import { draftsOf, keepDraft } from "./drafts.js";

const strays = $("#strays");
const editors = new Map();

let run;
let elementOf;

const keyOf = ({ step, file }) => `cell ${step} ${file}`;

export const sourceOf = (cell) => run.files.find((file) => file.name === cell.file)?.content;

/** Puts each editor in its cell, or below the notebook if that cell has changed or gone. */
export function placeEditors(changed, elementOfCell) {
  const isAnother = changed !== run;
  [run, elementOf] = [changed, elementOfCell];
  if (isAnother) {
    editors.clear();
    strays.replaceChildren();
    for (const draft of Object.values(draftsOf(run.id)))
      if (draft.file) editors.set(keyOf(draft), editor(draft));
  }
  for (const { place } of editors.values()) place();
}

export function openEditor(cell) {
  const { step, file, kind } = cell;
  const was = sourceOf(cell);
  const earlier = editors.get(keyOf(cell));
  // A stray edit of this same cell is taken up again, now that the user has seen what changed.
  earlier?.form.remove();
  const text = earlier?.text.value ?? was;
  const opened = editor({ step, file, kind, was, text, isPending: cell.status === "pending" });
  editors.set(keyOf(cell), opened);
  opened.place();
  opened.text.focus();
}

function editor(draft) {
  const { file, kind, was, isPending } = draft;
  const [key, owner] = [keyOf(draft), run];
  const cellNow = () => owner.cells.find((cell) => keyOf(cell) === key && sourceOf(cell) === was);
  const text = el("textarea", {
    value: draft.text,
    spellcheck: false,
    ariaLabel: "Cell source",
    wrap: kind === "code" ? "off" : "soft",
  });
  const problem = el("p.error", { role: "alert" });
  const advice = el("small.muted");
  const isRedone = kind === "code" && !isPending;
  const save = el("button.primary", {}, isRedone ? "Save and redo from here" : "Save");
  const cancel = el("button", { type: "button", onclick: close }, "Cancel");
  const form = el(
    "form.editor",
    { onsubmit },
    text,
    problem,
    el("div.row", {}, advice, cancel, save),
  );

  // An element that leaves the page loses the focus, and is not always told.
  let isTyping = false;
  text.onfocus = () => (isTyping = true);
  text.onblur = () => queueMicrotask(() => (isTyping = document.activeElement === text));

  function place() {
    if (save.disabled) return; // its cell is being replaced by what it holds
    const cell = cellNow();
    // A proposed cell's name means another cell at the next decision.
    if (cell && isPending) draft.decisionId = owner.state.decision.id;
    if (!cell && text.value === was) return close();
    advice.textContent = cell
      ? consequences(cell)
      : "The run has moved on since you began this edit. Your text is kept here, to copy.";
    const host = cell ? elementOf(cell) : strays;
    if (form.parentNode === host) return;
    host.insertBefore(form, $(":scope > .setback", host));
    if (isTyping) text.focus();
  }

  function close() {
    const edit = $(":scope > .edit", form.parentNode ?? form);
    form.remove();
    if (owner === run) editors.delete(key);
    keepDraft(owner.id, key, null);
    edit?.focus();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (save.disabled) return;
    save.disabled = true;
    try {
      await owner.edit({ name: file, content: text.value, was }, draft.decisionId);
      close();
    } catch (error) {
      problem.textContent = sentence(error.message);
      save.disabled = false;
      if (owner === run) place();
    }
  }

  const fit = () => {
    text.rows = Math.min(text.value.split("\n").length + 2, 30);
    cancel.toggleAttribute("data-cancel", text.value === was); // Esc discards no changes
  };
  text.oninput = () => {
    fit();
    keepDraft(owner.id, key, text.value !== was && { ...draft, text: text.value });
  };
  fit();
  return { form, text, place };
}

function consequences(cell) {
  if (cell.kind !== "code") return "";
  const marking = "Text that was written for the original code is marked as out of date.";
  if (cell.status === "pending") return marking;
  const later = run.cells.slice(run.cells.indexOf(cell) + 1);
  const hasEdits = later.some(({ original, step }) => original && step !== cell.step);
  const without = hasEdits ? ", without your later edits" : "";
  return `What follows is redone${without}. The notebook as it is now is kept as a version. ${marking}`;
}
