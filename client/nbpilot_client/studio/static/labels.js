// Words for the API's names.

export const STATUSES = {
  active: "Running",
  waiting: "Waiting for you",
  completed: "Completed",
  goal_not_met: "Goal missed",
  failed: "Failed",
  needs_input: "Needs an answer",
  paused: "Paused",
  cancelled: "Stopped",
  damaged: "Unreadable",
};

export const ENGINES = {
  builtin: "the built-in engine",
  claude: "Claude",
  external: "a planning server",
};

export const TOOL_STATUSES = { ok: "done", no_result: "nothing found", error: "failed" };
