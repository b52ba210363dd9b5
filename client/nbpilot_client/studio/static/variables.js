// A look at the kernel's variables, while a run waits.

import { $, sentence } from "./dom.js";

const dialog = $("#variables");
const form = $("form", dialog);

export function openVariables(run) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    $("#variable").textContent = "Asking the kernel…";
    const seen = await run
      .variable(form.variable.value.trim())
      .catch((error) => ({ text: sentence(error.message) }));
    $("#variable").textContent = seen.text;
  };
  form.reset();
  dialog.showModal();
  form.requestSubmit();
}
