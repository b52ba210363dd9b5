// The list of runs: finding, renaming and deleting them.

import { get, send, sessionPath, showConnection } from "./api.js";
import { $, el, fill, submitting, whenChanged } from "./dom.js";
import { forgetDrafts } from "./drafts.js";
import { STATUSES } from "./labels.js";

const TIME = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

const [list, find] = [$("#runs"), $("#find-run")];

let openId;
let runs = [];

export async function refreshRuns(id = openId) {
  openId = id;
  try {
    const { sessions } = await get("/api/sessions");
    runs = sessions.map(({ updated, ...run }) => ({
      ...run,
      time: TIME.format(new Date(updated)),
    }));
    show();
    showConnection(null);
  } catch (error) {
    showConnection(error);
  }
}

function show() {
  const words = find.value.toLowerCase().split(/\s+/);
  const matches = ({ name, problem, files, answer, status }) => {
    const text = [name, problem, files, answer, STATUSES[status]].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  find.hidden = !runs.length;
  draw({
    found: runs.filter(matches),
    openId,
    none: runs.length ? "No run matches." : "None yet.",
  });
}
find.oninput = show;

const draw = whenChanged(({ found, none }) => {
  const hadFocus = list.contains(document.activeElement) && document.activeElement.title;
  fill(list, found.length ? found.map(item) : el("li.muted.small", {}, none));
  [...list.querySelectorAll("a")].find((link) => link.title === hadFocus)?.focus();
});

function item({ session_id: id, name, problem, files, answer, status, time }) {
  const title = name || problem;
  const link = el(
    "a",
    {
      href: `#${new URLSearchParams({ run: id })}`,
      title: id,
      ariaCurrent: id === openId ? "page" : null,
    },
    el("span", {}, title),
    files.length && el("small.files", {}, files.join(", ")),
    answer && el("small.said", { title: answer }, answer),
    el("small", {}, el(`i.dot.${status}`), `${STATUSES[status]} · ${time}`),
  );
  const onclick = () => openRename({ id, name, title });
  return el(
    "li",
    {},
    link,
    el("button.quiet", { ariaLabel: `Rename or delete ${title}`, onclick }, "⋯"),
  );
}

export function openRename({ id, name, title }) {
  const dialog = $("#rename");
  const form = $("form", dialog);
  Object.assign(form.elements.name, { value: name, placeholder: title });
  $(".danger", dialog).onclick = () => {
    dialog.close();
    openDelete({ id, title });
  };
  submitting(form, async () => {
    await send(sessionPath(id), { name: form.elements.name.value }, "PATCH");
    dialog.close();
    dispatchEvent(new Event("outdated"));
  });
  dialog.showModal();
}

export function openDelete({ id, title }) {
  const dialog = $("#delete");
  $("q", dialog).textContent = title;
  submitting($("form", dialog), async () => {
    await get(sessionPath(id), { method: "DELETE" });
    forgetDrafts(id);
    dialog.close();
    if (id === openId) location.hash = "";
    else refreshRuns();
  });
  dialog.showModal();
}
