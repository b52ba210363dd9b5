// What a run is good for afterwards: its model on new rows, its analysis on new data, its files.

import { save, send, upload } from "./api.js";
import { $, counted, el, fill, scrollable, submitting, toast, withCode } from "./dom.js";
import { fillStart } from "./start.js";

export async function reword(run) {
  try {
    fillStart(await send(`${run.path}/uploads`, {}));
    location.hash = "";
  } catch (error) {
    toast(error);
  }
}

/** Returns what gives the values of its fields. */
function offerOverrides(form) {
  const host = $(".overrides", form);
  host.replaceChildren($("#overrides").content.cloneNode(true));
  const valueOf = ({ name, value }) => {
    if (!["date_format", "column_kind"].includes(name)) return value;
    const pairs = value.split(";").map((pair) => pair.match(/^\s*(.+)=(.+?)\s*$/)?.slice(1));
    if (!pairs.every(Boolean)) throw new Error("Write it as column=value, with ; between several.");
    return Object.fromEntries(pairs);
  };
  const filled = () => [...host.querySelectorAll("[name]")].filter(({ value }) => value);
  return () => Object.fromEntries(filled().map((field) => [field.name, valueOf(field)]));
}

function isDated({ state: { result } }) {
  const specs = (result?.specs ?? []).filter(({ kind, entity }) => kind === "predict" && entity);
  return specs.some((spec) => spec.as_of || spec.within_days || spec.all_history);
}

export function openApply(run) {
  const [dialog, shown] = [$("#apply"), $("#predictions")];
  const form = $("form", dialog);
  form.reset();
  const overrides = offerOverrides(form);
  form.as_of.closest("label").hidden = !isDated(run);
  form.onchange = () => shown.replaceChildren();
  shown.replaceChildren();
  submitting(form, async () => {
    shown.replaceChildren();
    const files = [...form.rows.files];
    const found = await send(`${run.path}/predict`, {
      ...overrides(),
      as_of: form.as_of.value || null,
      uploads: await Promise.all(files.map((file) => upload(file))),
    });
    fill(shown, predictions(found, `${files[0].name.replace(/\.[^.]*$/, "")}-predictions.csv`));
  });
  dialog.showModal();
}

function predictions({ rows, warnings, first_rows: [header, ...first], csv }, name) {
  const row = (tag, values) =>
    el(
      "tr",
      {},
      values.map((value) => el(tag, {}, value)),
    );
  const table = el(
    "table",
    {},
    row("th", header),
    first.map((values) => row("td", values)),
  );
  return [
    el("p", {}, `${counted(rows, "row")} scored.`),
    warnings.length &&
      el(
        "ul.verdicts",
        {},
        warnings.map((each) => el("li.warning", {}, withCode(each))),
      ),
    scrollable(el("div.sample", {}, table)),
    el("button.primary", { onclick: () => save(csv, name) }, "Download the predictions"),
  ];
}

export function openRerun(run) {
  const dialog = $("#rerun");
  const { sources: names, can_fetch_afresh: canFetch } = run.state;
  const overrides = offerOverrides($("form", dialog));
  const inputs = names.map(() => el("input", { type: "file", required: !names[1] && !canFetch }));
  const date = el("input", { type: "date" });
  fill(
    $(".fields", dialog),
    inputs.map((input, at) => el("label", {}, `In place of ${names[at]}`, input)),
    isDated(run) && el("label", {}, "New date to predict from", date),
    names.length > 1 && el("p.muted.small", {}, "A file that you leave out stays as it was."),
    canFetch && el("p.muted.small", {}, "With no file, the database is read afresh."),
  );
  submitting($("form", dialog), async () => {
    const files = inputs.map(({ files: [file] }) => file);
    if (!files.some(Boolean) && !canFetch) throw new Error("Choose at least one new file.");
    if (!files.some(Boolean)) files.length = 0;
    const kept = files.every(Boolean) ? [] : (await send(`${run.path}/uploads`, {})).uploads;
    const uploads = await Promise.all(files.map((file, at) => (file ? upload(file) : kept[at].id)));
    const asked = { ...overrides(), uploads, as_of: date.value || null };
    const { task } = await send(`${run.path}/rerun`, asked);
    dialog.close();
    location.hash = new URLSearchParams({ run: task.session_id });
  });
  dialog.showModal();
}
