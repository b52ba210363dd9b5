// How the question was read, shown before any work starts, and the form that corrects it.

import { $, el, fill, sentence } from "./dom.js";
import { schemaForm } from "./fields.js";

const panel = $("#reading");

let form;

export function hideReading() {
  panel.hidden = true;
  form = null;
}

/** `onEdit` gets the specs whenever they change, and `onAnswer` an option that is picked. */
export function showReading(reading, schema, { onEdit, onAnswer }) {
  const { specs, descriptions, unread, options, columns } = reading;
  const { question, notes } = reading.shown;
  const lines = (tag, texts) => texts.map((text) => el(tag, {}, text));
  const option = (text) => el("button", { type: "button", onclick: () => onAnswer(text) }, text);
  const marked = lines("mark", unread).flatMap((words) => [" ", words]);
  const heading = question ? "Nearest reading" : "Read as";
  fill(
    $("#read-as"),
    question && el("p.asking", {}, question),
    unread.length && el("p", {}, "Not understood:", marked),
    options.length && el("div.options", {}, options.map(option)),
    descriptions.length && el("h2.label", {}, heading),
    lines("p", descriptions.map(sentence)),
    lines("p.muted.small", notes),
  );
  const onChange = (edited) => {
    panel.classList.add("edited");
    onEdit(edited);
  };
  form = schemaForm($("#specs"), { schema, value: specs, names: columns, onChange });
  panel.classList.remove("edited");
  if (panel.hidden) $("details", panel).open = false;
  panel.hidden = false;
  panel.scrollIntoView({ block: "nearest" });
}

/** A field is `spec.INDEX.KIND.REST`. Returns whether the form could show the faults. */
export function showFaults(fields = []) {
  const faults = fields
    .map(({ field, message }) => ({ steps: field.split("."), message }))
    .filter(({ steps }) => steps[0] === "spec")
    .map(({ steps, message }) => ({
      path: steps.slice(1).toSpliced(1, 1),
      message: message.replace(/^Value error, /, "").replaceAll("`", ""),
    }));
  form?.showFaults(faults);
  if (faults.length) $("details", panel).open = true;
  return Boolean(form && faults.length);
}
