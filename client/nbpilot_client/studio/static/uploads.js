// The files of the run to be started. Each is sent once, as soon as it is chosen.

import { upload } from "./api.js";
import { $, el, fill } from "./dom.js";

const chosen = new Map(); // by name: its `size`, its `id` once it is sent, and the `file` if we have it

let onChange;

export const watchFiles = (listener) => (onChange = listener);

export const hasFiles = () => chosen.size > 0;

export const sentFiles = () =>
  [...chosen].filter(([, { id }]) => id).map(([name, { id, size }]) => ({ name, id, size }));

export function setFiles(sent) {
  chosen.clear();
  for (const { name, id, size } of sent) chosen.set(name, { id, size });
  changed();
}

/** Calls `work` with the files' ids. A studio that was restarted is sent the files again. */
export async function withFiles(work) {
  const ids = () => Promise.all([...chosen.values()].map(idOf));
  try {
    return await work(await ids());
  } catch (error) {
    if (error.status !== 410) throw error;
    const lost = [...chosen].filter(([, { file }]) => !file).map(([name]) => name);
    for (const name of lost) chosen.delete(name);
    for (const each of chosen.values()) each.id = each.sending = null;
    draw();
    if (lost.length) throw new Error(`The studio was restarted. Choose ${lost.join(", ")} again.`);
    return work(await ids());
  }
}

async function idOf(entry) {
  if (entry.id) return entry.id;
  entry.sending ??= upload(entry.file).finally(() => (entry.sending = null));
  return (entry.id = await entry.sending);
}

function choose(files) {
  for (const file of files) chosen.set(file.name, { file, size: file.size });
  changed();
  $("#start").problem.focus({ preventScroll: true });
}

function changed() {
  draw();
  onChange();
}

function draw() {
  const chip = ([name, { size }]) => {
    const onclick = () => chosen.delete(name) && choose([]);
    const remove = el(
      "button.quiet",
      { type: "button", ariaLabel: `Remove ${name}`, onclick },
      "×",
    );
    return el("li", {}, el("span", {}, name), el("small", {}, sizeOf(size)), remove);
  };
  fill($("#chosen"), [...chosen].map(chip));
}

const sizeOf = (bytes) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

$("#files").onchange = ({ target }) => {
  choose([...target.files]);
  target.value = "";
};

// Anywhere on the page: a file dropped beside the target would otherwise replace the studio.
const holdsFiles = (event) =>
  event.dataTransfer.types.includes("Files") && !event.target.matches?.("dialog [type=file]");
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
  $("dialog[open]")?.close();
  location.hash = "";
  choose([...event.dataTransfer.files]);
});
