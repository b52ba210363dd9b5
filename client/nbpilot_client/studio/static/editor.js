// Editing a cell in place.

import { $, el, sentence } from "./dom.js";

export function openEditor(run, cell, element) {
  if ($(".editor", element)) return $("textarea", element).focus();
  const { content } = run.files.find((file) => file.name === cell.file);
  const isPending = cell.status === "pending";
  const isRedone = cell.kind === "code" && !isPending;
  // A proposed cell's name means another cell at the next decision.
  const decisionId = isPending ? run.state.decision.id : undefined;
  const text = el("textarea", {
    value: content,
    spellcheck: false,
    ariaLabel: "Cell source",
    wrap: cell.kind === "code" ? "off" : "soft",
  });
  const problem = el("p.error", { role: "alert" });
  const save = el("button.primary", {}, isRedone ? "Save and redo from here" : "Save");

  function close() {
    form.remove();
    if (!run.cells.some(({ key }) => key === cell.key)) element.remove();
    $(".edit", element).focus();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (save.disabled) return;
    save.disabled = true;
    try {
      await run.edit(cell.file, text.value, decisionId);
      close();
    } catch (error) {
      problem.textContent = sentence(error.message);
    }
    save.disabled = false;
  }

  const cancel = el(
    "button",
    { type: "button", onclick: close, data: { cancel: "true" } },
    "Cancel",
  );
  const advice = isRedone
    ? "What follows is redone. The notebook as it is now is kept as a version."
    : "";
  const form = el(
    "form.editor",
    { onsubmit },
    text,
    problem,
    el("div.row", {}, el("small.muted", {}, advice), cancel, save),
  );
  text.oninput = () => {
    text.rows = Math.min(text.value.split("\n").length + 2, 30);
    cancel.toggleAttribute("data-cancel", text.value === content); // Esc discards no changes
  };
  text.oninput();
  element.append(form);
  text.focus();
}
