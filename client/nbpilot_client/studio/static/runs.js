// The list of runs.

import { get, showConnection } from "./api.js";
import { $, el, fill, whenChanged } from "./dom.js";
import { STATUSES } from "./labels.js";

const TIME = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

let openId;

export async function refreshRuns(id) {
  openId = id;
  try {
    const { sessions } = await get("/api/sessions");
    draw(
      sessions.map(({ updated, ...run }) => ({
        ...run,
        time: TIME.format(new Date(updated)),
        isOpen: run.session_id === openId,
      })),
    );
    showConnection(null);
  } catch (error) {
    showConnection(error);
  }
}

const draw = whenChanged((runs) => {
  const hadFocus = $("#runs").contains(document.activeElement) && document.activeElement.title;
  fill($("#runs"), runs.length ? runs.map(item) : el("li.muted.small", {}, "None yet."));
  [...$("#runs").querySelectorAll("a")].find((link) => link.title === hadFocus)?.focus();
});

function item({ session_id, problem, status, time, isOpen }) {
  const href = `#${new URLSearchParams({ run: session_id })}`;
  const details = el("small", {}, el(`i.dot.${status}`), `${STATUSES[status]} · ${time}`);
  const link = el(
    "a",
    { href, title: session_id, ariaCurrent: isOpen ? "page" : null },
    el("span", {}, problem),
    details,
  );
  return el("li", {}, link);
}
