// The form that starts a run.

import { send } from "./api.js";
import { $, el, fill, sentence } from "./dom.js";
import { ENGINES } from "./labels.js";

const form = $("#start");
const chosen = new Map();
const MAX_UPLOAD_BYTES = 2 ** 30; // a refusal in mid-upload would reach us only as a cut connection

export function showEngine({ engine, notice }) {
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

form.onsubmit = async (event) => {
  event.preventDefault();
  const button = $("#begin");
  if (button.disabled) return;
  const body = new FormData(form);
  for (const file of chosen.values()) body.append("files", file);
  Object.assign(button, { disabled: true, textContent: "Reading the data…" });
  $("#start-error").textContent = "";
  try {
    if ([...chosen.values()].reduce((sum, file) => sum + file.size, 0) > MAX_UPLOAD_BYTES) {
      throw new Error(
        "The files exceed 1 GB. Use nbpilot run for those; its run can be watched here.",
      );
    }
    const { task } = await send("/api/sessions", body);
    form.reset();
    chosen.clear();
    choose([]);
    location.hash = new URLSearchParams({ run: task.session_id });
  } catch (error) {
    $("#start-error").textContent = sentence(error.message);
  }
  Object.assign(button, { disabled: false, textContent: "Start" });
};
