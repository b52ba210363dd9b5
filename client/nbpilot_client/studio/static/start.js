// The form that starts a run.

import { get, send } from "./api.js";
import { $, el, fill, sentence } from "./dom.js";
import { ENGINES } from "./labels.js";
import { hideReading, showFaults, showReading } from "./reading.js";

const form = $("#start");
const chosen = new Map();
const MAX_UPLOAD_BYTES = 2 ** 30; // a refusal in mid-upload would reach us only as a cut connection

const IN_SPECS = ["target", "metric", "split"]; // a reading has taken these options in

let studio;
let specs = null; // what the user made of the reading, if they changed it
let isRead = false; // the reading on show is complete, and is of the form as it stands

export function showEngine(described) {
  const { engine, notice } = (studio = described);
  form.dataset.engine = engine;
  $("#engine").classList.toggle("error", !engine);
  const who = engine && `Runs are planned by ${ENGINES[engine] ?? engine}.`;
  const privacy = "Your data stays on the machine that runs the studio.";
  $("#engine").textContent = `${who ?? ""} ${sentence(notice ?? privacy)}`;
}

function choose(files) {
  for (const file of files) chosen.set(file.name, file);
  const chip = (file) => {
    const onclick = () => chosen.delete(file.name) && choose([]);
    const remove = el(
      "button.quiet",
      { type: "button", ariaLabel: `Remove ${file.name}`, onclick },
      "×",
    );
    return el("li", {}, el("span", {}, file.name), el("small", {}, sizeOf(file.size)), remove);
  };
  fill($("#chosen"), [...chosen.values()].map(chip));
  forgetReading();
  if (files.length) form.problem.focus();
}

const sizeOf = (bytes) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

$("#files").onchange = ({ target }) => {
  choose([...target.files]);
  target.value = "";
};

// Anywhere on the page: a file dropped beside the target would otherwise replace the studio.
const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  $("#drop").classList.add("over");
});
addEventListener("dragleave", () => $("#drop").classList.remove("over"));
addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  $("#drop").classList.remove("over");
  location.hash = "";
  choose([...event.dataTransfer.files]);
});

function forgetReading() {
  hideReading();
  expect(null, false, "Start");
}

function expect(newSpecs, isReadNow, label) {
  [specs, isRead] = [newSpecs, isReadNow];
  $("#begin").textContent = label;
}

form.oninput = ({ target }) => ["problem", ...IN_SPECS].includes(target.name) && forgetReading();

function body() {
  if ([...chosen.values()].reduce((sum, file) => sum + file.size, 0) > MAX_UPLOAD_BYTES) {
    throw new Error(
      "The files exceed 1 GB. Use nbpilot run for those; its run can be watched here.",
    );
  }
  const data = new FormData(form);
  for (const file of chosen.values()) data.append("files", file);
  if (specs) data.set("spec", JSON.stringify(specs));
  if (specs) IN_SPECS.forEach((name) => data.delete(name));
  return data;
}

/** An answer is to a question about the words, or else about the specs that were `sent`. */
async function read(answers = [], sent = specs) {
  specs = sent;
  const data = body();
  data.set("answers", JSON.stringify(answers));
  const reading = await send("/api/plan", data);
  const { question } = reading;
  showReading(reading, studio.spec_schema, {
    onEdit: (edited) => expect(edited, false, "Check the changes"),
    onAnswer: (answer) => busy(() => read([...answers, { question, answer }], sent)),
  });
  if (!question) expect(specs || answers.length ? reading.specs : null, true, "Run");
  else if (specs) expect(specs, false, "Check the changes");
  else if (reading.specs.length && reading.unread.length) expect(reading.specs, false, "Use the nearest reading");
}

async function start() {
  const { task } = await send("/api/sessions", body());
  form.reset();
  chosen.clear();
  choose([]);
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
    $("#start-error").textContent = isShown ? "Correct the marked fields." : sentence(error.message);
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
