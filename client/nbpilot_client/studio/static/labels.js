// Words for the API's names.

export const STATUSES = {
  active: "Running",
  waiting: "Waiting for you",
  completed: "Completed",
  goal_not_met: "Goal missed",
  failed: "Failed",
  needs_input: "Needs an answer",
  paused: "Paused",
  cancelled: "Cancelled",
  damaged: "Unreadable",
};

export const ENGINES = {
  builtin: "the built-in engine",
  claude: "Claude",
  external: "a planning server",
};

export const KINDS = {
  number: "number",
  datetime: "date",
  category: "category",
  boolean: "yes or no",
  text: "text",
  identifier: "identifier",
};

export const ROLES = {
  main: "the main table",
  part: "more rows of the main table",
  test: "rows set aside as a test",
  lookup: "joined to the main table",
  other: "not used",
};

export const SEPARATORS = { ",": "comma", "\t": "tab", " ": "space" };

export const TOOL_STATUSES = { ok: "done", no_result: "nothing found", error: "failed" };
