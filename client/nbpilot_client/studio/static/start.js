// The form that starts a run. What it holds is kept for the tab, so a reload loses none of it.

import { get, send } from "./api.js";
import { $, sentence } from "./dom.js";
import { ENGINES } from "./labels.js";
import * as preview from "./preview.js";
import { hideReading, showFaults, showReading } from "./reading.js";
import { hasFiles, sentFiles, setFiles, watchFiles, withFiles } from "./uploads.js";

const form = $("#start");
const KEPT = "nbpilot-start";

const IN_SPECS = ["target", "metric", "split", "exclude", "positive_class"]; // a reading takes these in

let studio;
let specs = null; // what the user made of the reading, if they changed it
let isRead = false; // the reading on show is complete, and is of the form as it stands
let previews = 0;

export function showEngine(described) {
  const { engine, notice } = (studio = described);
  form.dataset.engine = engine;
  $("#engine").classList.toggle("error", !engine);
  const who = engine && `Runs are planned by ${ENGINES[engine] ?? engine}.`;
  const privacy = "Your data stays on the machine that runs the studio.";
  $("#engine").textContent = `${who ?? ""} ${sentence(notice ?? privacy)}`;
}

/** Fills the form in, as a run was started or as the tab left it. */
export function fillStart({ uploads = [], asked = {} }) {
  form.reset();
  for (const field of form.querySelectorAll("[name]")) {
    const value = asked[field.name] ?? "";
    if (field.type === "checkbox") field.checked = Boolean(value);
    else field.value = Array.isArray(value) ? value.join(", ") : value;
  }
  $("#options").open = [...$("#options").querySelectorAll("[name]")].some(({ value }) => value);
  $("#start-error").textContent = "";
  preview.setChoices(asked);
  setFiles(uploads);
}

export const restoreStart = () => fillStart(JSON.parse(sessionStorage.getItem(KEPT) ?? "{}"));

const keep = () =>
  sessionStorage.setItem(KEPT, JSON.stringify({ uploads: sentFiles(), asked: given() }));

function given() {
  const fields = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
  const exclude = fields.exclude
    ?.split(",")
    .map((name) => name.trim())
    .filter(Boolean);
  return { ...fields, exclude, ...preview.choices() };
}

function post(path, more = {}) {
  const body = { ...given(), ...more };
  if (specs) body.spec = specs;
  if (specs) IN_SPECS.forEach((name) => delete body[name]);
  return withFiles((uploads) => send(path, { ...body, uploads }));
}

async function showFiles() {
  const mine = ++previews;
  keep();
  if (!hasFiles()) return preview.hidePreview();
  preview.awaitPreview();
  const found = await withFiles((uploads) =>
    send("/api/profile", { ...given(), time_budget: null, max_cost: null, uploads }),
  ).catch((error) => ({ files: [], sources: [], refusal: sentence(error.message) }));
  if (mine !== previews) return;
  preview.showPreview(found);
  keep();
}

function readAnew() {
  forgetReading();
  $("#start-error").textContent = "";
  showFiles();
}

watchFiles(() => {
  if (!hasFiles()) preview.forgetChoices();
  readAnew();
});
preview.watchChoices(readAnew);
form.problem.onchange = () => preview.isOpenToWords() && showFiles();
form.oninput = ({ target }) => {
  if (["problem", ...IN_SPECS].includes(target.name)) forgetReading();
  keep();
};

function forgetReading() {
  hideReading();
  expect(null, false, "Start");
}

function expect(newSpecs, isReadNow, label) {
  [specs, isRead] = [newSpecs, isReadNow];
  $("#begin").textContent = label;
}

/** An answer is to a question about the words, or else about the specs that were `sent`. */
async function read(answers = [], sent = specs) {
  specs = sent;
  const reading = await post("/api/plan", { answers });
  const { question } = reading;
  showReading(reading, studio.spec_schema, {
    onEdit: (edited) => expect(edited, false, "Check the changes"),
    onAnswer: (answer) =>
      preview.pickTable(answer) || busy(() => read([...answers, { question, answer }], sent)),
  });
  if (!question) expect(specs || answers.length ? reading.specs : null, true, "Run");
  else if (specs) expect(specs, false, "Check the changes");
  else if (reading.specs.length && reading.unread.length)
    expect(reading.specs, false, "Use the nearest reading");
}

async function start() {
  const { task } = await post("/api/sessions");
  fillStart({});
  location.hash = new URLSearchParams({ run: task.session_id });
}

/** The form is still meanwhile, so that the reply is to what it shows. */
async function busy(work) {
  if (form.inert) return;
  form.inert = true;
  $("#start-error").textContent = "";
  try {
    await work();
  } catch (error) {
    const isShown = showFaults(error.fields);
    $("#start-error").textContent = isShown
      ? "Correct the marked fields."
      : sentence(error.message);
  }
  form.inert = false;
  $("#begin").focus();
}

form.onsubmit = (event) => {
  event.preventDefault();
  busy(async () => {
    studio ??= await get("/api/studio");
    await (studio.engine === "builtin" && !isRead ? read() : start());
  });
};
