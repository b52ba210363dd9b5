// What was typed and not yet sent. The browser keeps it, through reloads and restarts.

const nameOf = (runId) => `nbpilot-drafts ${runId}`;

export const draftsOf = (runId) => JSON.parse(localStorage.getItem(nameOf(runId)) ?? "{}");

/** With no `draft`, it is forgotten. */
export function keepDraft(runId, key, draft) {
  const text = JSON.stringify({ ...draftsOf(runId), [key]: draft || undefined });
  if (text === "{}") forgetDrafts(runId);
  else localStorage.setItem(nameOf(runId), text);
}

export const forgetDrafts = (runId) => localStorage.removeItem(nameOf(runId));
