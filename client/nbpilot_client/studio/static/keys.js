// A key presses the visible control that names it in `data-key`.

import { $ } from "./dom.js";

$("#open-help").onclick = () => $("#help").showModal();

function leave(field) {
  field.blur();
  field.form?.querySelector("[data-cancel]")?.click();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isField = target.matches("textarea, select, input:not([type=checkbox], [type=file])");
  if (isField && target.checkVisibility()) {
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) target.form?.requestSubmit();
    if (key === "Escape" && !target.closest("dialog")) leave(target);
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || $("dialog[open]")) return;
  const controls = [...document.querySelectorAll("[data-key]")];
  const control = controls.find(
    (each) => each.dataset.key === key && each.checkVisibility({ visibilityProperty: true }),
  );
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.click();
});
