// How the files were read, and the controls that overrule the reader.

import { $, counted, el, fill, scrollable, withCode } from "./dom.js";
import { KINDS, ROLES, SEPARATORS } from "./labels.js";

const MAX_COLUMNS_SHOWN = 40;
const SETTINGS = ["separator", "encoding", "header_row", "decimal", "layout", "query"];

const panel = $("#preview");
const fields = $("#start").elements;

let picked = {}; // sheets, tables, and columns' kinds and formats; the other choices are fields
let found = { files: [], sources: [], refusal: null };
let onChange;

export const watchChoices = (listener) => (onChange = listener);

export const choices = () => structuredClone(picked);

/** Whether the question's words may yet pick other sheets or tables. */
export const isOpenToWords = () =>
  !picked.sheet && !picked.table && found.sources.some((s) => s.sheets[1] || s.tables[1]);

export function setChoices({ sheet, table, column_kind, date_format }) {
  picked = { sheet, table, column_kind, date_format };
}

export function forgetChoices() {
  picked = {};
  for (const name of SETTINGS) fields[name].value = "";
}

export function awaitPreview() {
  Object.assign(panel, { hidden: false, ariaBusy: "true" });
}

export function hidePreview() {
  showPreview({ files: [], sources: [], refusal: null });
  panel.hidden = true;
}

export function showPreview(described) {
  found = described;
  panel.ariaBusy = "false";
  draw();
}

function pick(changes) {
  Object.assign(picked, changes);
  onChange();
}

function draw() {
  const { files, sources, refusal } = found;
  const focused = panel.contains(document.activeElement) && document.activeElement.ariaLabel;
  const scrolled = [...panel.querySelectorAll(".sample")].map((each) => each.scrollLeft);
  const all = (part) => [...new Set(sources.flatMap((source) => source[part]))];
  const used = files.map((file) => file.read_with);
  $("#refusal").textContent = refusal ?? "";
  $("#unchosen").textContent = found.question ?? "";
  fill(
    $("#parts"),
    parts(
      "Sheets",
      "sheet",
      all("sheets"),
      used.flatMap(({ sheets = [] }) => sheets),
    ),
    parts("Tables", "table", all("tables"), files.map(({ table }) => table).filter(Boolean)),
  );
  fill($("#tables"), files.map(table), refusal && columnChoices());
  fill($("#lines"), sources.filter(({ lines }) => lines.length).map(firstLines));
  const isText = sources.some(({ lines }) => lines.length) || used.some((each) => each.separator);
  const isSheet = all("sheets").length > 0;
  const isUnknown = refusal && !isSheet && !all("tables").length;
  const suits = {
    header_row: isText || isSheet,
    layout: isText || isSheet,
    decimal: isText || isSheet,
  };
  for (const name of SETTINGS) {
    const isOffered =
      name === "query" ? all("tables").length : (suits[name] ?? isText) || isUnknown;
    fields[name].closest("label").hidden = !(isOffered || fields[name].value);
  }
  for (const name of ["separator", "encoding", "header_row"]) {
    const values = [...new Set(used.map((each) => each[name]).filter((v) => v != null))];
    const words = values.map((value) => SEPARATORS[value] ?? (value || "none"));
    fields[name].placeholder = words.length ? `found: ${words.join(", ")}` : "automatic";
  }
  const hasChoices =
    SETTINGS.some((name) => fields[name].value) || Object.values(picked).some(Boolean);
  $("#unchoose").hidden = !hasChoices;
  $("#find-column").hidden = files.every(({ columns }) => columns.length <= 12);
  panel.querySelectorAll(".sample").forEach((each, at) => (each.scrollLeft = scrolled[at] ?? 0));
  if (focused)
    [...panel.querySelectorAll("[aria-label]")].find((e) => e.ariaLabel === focused)?.focus();
}

function parts(legend, name, offered, used) {
  const boxes = offered.map((value) =>
    el("input", {
      type: "checkbox",
      value,
      ariaLabel: `${legend.slice(0, -1)} ${value}`,
      checked: (picked[name] ?? used).includes(value),
    }),
  );
  const onchange = () => {
    const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
    picked[name] = ticked.length ? ticked : undefined;
    // With none ticked the reader would tick its own again, before the user could pick another.
    if (ticked.length) pick({});
  };
  const labels = boxes.map((box) => el("label.check", {}, box, ` ${box.value}`));
  return (
    (offered.length > 1 || picked[name]) &&
    el("fieldset.ticks", { onchange }, el("legend", {}, legend), labels)
  );
}

function table({ name, table, role, rows, read_with, columns, warnings }) {
  const wanted = $("#find-column").value.trim().toLowerCase();
  const matching = columns.filter((column) => column.name.toLowerCase().includes(wanted));
  const shown = matching.slice(0, MAX_COLUMNS_SHOWN);
  const depth = Math.max(0, ...shown.map(({ values }) => values.length));
  const value = (given) => el(given == null ? "td.muted" : "td", {}, given ?? "empty");
  const row = (_, at) =>
    el(
      "tr",
      {},
      shown.map(({ values }) => value(values[at])),
    );
  const title = [table ?? name, read_with.sheets?.join(" + ")].filter(Boolean).join(", sheet ");
  const size = `${counted(rows, "row")}, ${counted(columns.length, "column")}`;
  const sample = el(
    "table",
    { ariaLabel: `First rows of ${title}` },
    el("thead", {}, el("tr", {}, shown.map(heading))),
    el("tbody", {}, Array.from({ length: Math.min(depth, 4) }, row)),
  );
  const rest = matching.length - shown.length;
  return el(
    "div.read",
    {},
    el(
      "p",
      {},
      el("b", {}, title),
      `: ${size}`,
      found.files.length > 1 && el("span.muted", {}, ` · ${ROLES[role]}`),
    ),
    warnings.length &&
      el(
        "ul.verdicts",
        {},
        warnings.map((each) => el("li.warning", {}, withCode(each))),
      ),
    shown.length && scrollable(el("div.sample", {}, sample)),
    rest && el("p.muted.small", {}, `And ${counted(rest, "more column")}: find one by its name.`),
  );
}

function heading({ name, kind, missing }) {
  const [chosenKind, format] = [picked.column_kind?.[name], picked.date_format?.[name]];
  const option = ([value, label]) =>
    el("option", { value, selected: value === (chosenKind ?? kind) }, label);
  const kinds = el(
    `select.${chosenKind ? "overruled" : ""}`,
    {
      ariaLabel: `Kind of ${name}`,
      title: "Kind",
      onchange: () => setForColumn("column_kind", name, kinds.value),
    },
    Object.entries(KINDS).map(option),
  );
  const dates = el("input", {
    value: format ?? "",
    placeholder: "Date format",
    ariaLabel: `Date format of ${name}`,
    onchange: () => setForColumn("date_format", name, dates.value.trim()),
  });
  dates.setAttribute("list", "date-formats");
  const isDate = (chosenKind ?? kind) === "datetime" || format;
  const gaps = missing && el("small.muted", {}, `${missing.toLocaleString("en")} empty`);
  return el("th", { scope: "col" }, el("span", {}, name), kinds, isDate && dates, gaps);
}

function setForColumn(what, name, value) {
  const others = (of) => Object.entries(picked[of] ?? {}).filter(([other]) => other !== name);
  const mapping = (entries) => (entries.length ? Object.fromEntries(entries) : undefined);
  if (what === "column_kind" && value !== "datetime")
    picked.date_format = mapping(others("date_format"));
  pick({ [what]: mapping([...others(what), ...(value ? [[name, value]] : [])]) });
}

/** With no table to show, a choice that caused the refusal must still be there to change. */
function columnChoices() {
  const names = new Set(Object.keys({ ...picked.column_kind, ...picked.date_format }));
  const undo = (name) =>
    el(
      "button.link",
      { type: "button", onclick: () => setForColumn("column_kind", name, "") },
      `Undo for ${name}`,
    );
  const columns = [...names].map((name) => heading({ name, kind: "datetime" }));
  const undoing = [...names].map((name) => el("td", {}, undo(name)));
  return (
    names.size &&
    el("div.sample", {}, el("table", {}, el("tr", {}, columns), el("tr", {}, undoing)))
  );
}

function firstLines({ name, lines }) {
  const numbered = lines.map((line, at) => `${String(at + 1).padStart(2)}  ${line}`).join("\n");
  return el(
    "details",
    { open: Boolean(found.refusal) },
    el("summary", {}, `First lines of ${name}`),
    scrollable(el("pre", {}, numbered)),
  );
}

for (const name of SETTINGS) fields[name].onchange = () => onChange();
$("#find-column").oninput = draw;
$("#unchoose").onclick = () => {
  forgetChoices();
  onChange();
};
// Enter applies a choice; it does not start the run.
panel.onkeydown = (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  event.target.blur();
  event.target.focus();
};

/** For an answer to "Which table?". Returns whether it was one. */
export function pickTable(name) {
  const isAsked = !found.files.length && found.sources.some(({ tables }) => tables.includes(name));
  if (isAsked) pick({ table: [name] });
  if (isAsked) $("#start").requestSubmit();
  return isAsked;
}
