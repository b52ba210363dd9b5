// A form for any JSON Schema. It knows nothing of specs, so a new kind needs no change here.

import { el, fill, sentence } from "./dom.js";

const TYPES = { string: "text", number: "number", boolean: "yes or no", array: "list" };

/** Draws `value` in `host`. Text fields suggest `names`, unless their schema has examples. */
export function schemaForm(host, { schema, value, names, onChange }) {
  const root = { value };
  const suggestions = el("datalist", { id: `${host.id}-names` }, names.map(option));

  /** `holder[key]` is edited in place. A change of shape draws the whole form again. */
  function field(given, holder, key, path, label, onRemove) {
    const ways = waysOf(given, schema);
    const way = ways.find((each) => fits(each, holder[key])) ?? ways[0];
    const set = (changed) => {
      holder[key] = changed;
      onChange(root.value);
    };
    const switchTo = ({ target }) => {
      set(blank(ways[target.selectedIndex]));
      draw(path);
    };
    const picker =
      ways.length > 1 &&
      el(
        "select.way",
        { ariaLabel: `Kind of ${label}`, onchange: switchTo },
        ways.map((each) => el("option", { selected: each === way }, nameOf(each))),
      );
    const remove =
      onRemove &&
      el("button.quiet", { type: "button", ariaLabel: `Remove ${label}`, onclick: onRemove }, "×");
    const parts = { object: way.properties ? members : entries, array: items }[way.type];
    const hint = given.description ?? (ways.length > 1 && way.description);
    return el(
      `div.field.${parts ? "nested" : ""}`,
      { data: { path }, role: "group", ariaLabel: parts ? label : null },
      el("span.name", {}, label),
      el("div.control", {}, picker, !parts && input(way, holder[key], label, set), remove),
      hint && el("small.muted", {}, hint.replaceAll("`", "")),
      el("p.error", { role: "alert" }),
      parts && el("div.parts", {}, parts(way, (holder[key] ??= blank(way)), path, label)),
    );
  }

  function members({ properties, required = [] }, object, path, label) {
    const all = Object.keys(properties).filter((name) => !("const" in properties[name]));
    const optional = all.filter((name) => !required.includes(name));
    const member = (name) => {
      const remove = () => reshape(() => delete object[name], path);
      const onRemove = optional.includes(name) && remove;
      return field(properties[name], object, name, `${path}.${name}`, worded(name), onRemove);
    };
    const absent = optional.filter((name) => !(name in object));
    const add = ({ target: { value: name } }) => {
      const first = properties[name].default ?? blank(waysOf(properties[name], schema)[0]);
      reshape(() => (object[name] = Array.isArray(first) ? [undefined] : first), `${path}.${name}`);
    };
    return [
      [...required, ...optional.filter((name) => name in object)].map(member),
      absent.length &&
        el(
          "select.add",
          { ariaLabel: `Add to ${label}`, onchange: add },
          el("option", { value: "" }, `Add to ${label}…`),
          absent.map((name) => el("option", { value: name }, worded(name))),
        ),
    ];
  }

  /** An object whose keys the user names, such as a level for each column. */
  function entries({ additionalProperties: valueSchema }, object, path, label) {
    const entry = (name) => {
      const remove = () => reshape(() => delete object[name], path);
      return field(valueSchema, object, name, `${path}.${name}`, name, remove);
    };
    const add = ({ target: { value: name } }) =>
      name && reshape(() => (object[name] ??= blank(waysOf(valueSchema, schema)[0])), `${path}.${name}`);
    const name = `Add to ${label}`;
    const box = el("input", { type: "text", ariaLabel: name, placeholder: `${name}…`, onchange: add });
    box.setAttribute("list", suggestions.id);
    return [Object.keys(object).map(entry), box];
  }

  function items({ items: itemSchema }, list, path, label) {
    const item = (_, at) => {
      const remove = () => reshape(() => list.splice(at, 1), path);
      return field(itemSchema, list, at, `${path}.${at}`, `${label} ${at + 1}`, remove);
    };
    const onclick = () => reshape(() => list.push(undefined), `${path}.${list.length}`);
    const more = `+ ${label} ${list.length + 1}`;
    return [list.map(item), el("button.link.add", { type: "button", onclick }, more)];
  }

  function input(way, now, label, set) {
    const choices = way.type === "boolean" ? [true, false] : way.enum;
    if (choices) {
      const onchange = ({ target }) => set(choices[target.selectedIndex - 1]);
      const each = (choice) => el("option", { selected: choice === now }, String(choice));
      return el("select", { ariaLabel: label, onchange }, el("option"), choices.map(each));
    }
    const isText = way.type === "string";
    const oninput = ({ target }) =>
      set(isText ? target.value : target.value === "" ? NaN : target.valueAsNumber);
    const shown = Number.isNaN(now) ? "" : (now ?? "");
    const kind = isText ? { type: "text" } : { type: "number", step: "any" };
    const box = el("input", { ...kind, value: shown, ariaLabel: label, oninput });
    if (!isText || way.pattern || way.isLiteral) return box;
    const own = way.examples && el("datalist", { id: `examples-${++lists}` }, way.examples.map(option));
    box.setAttribute("list", (own || suggestions).id);
    return [box, own];
  }

  function reshape(change, focusPath) {
    change();
    onChange(root.value);
    draw(focusPath);
  }

  const at = (path) => host.querySelector(`[data-path="${CSS.escape(path)}"]`);

  function draw(focusPath) {
    fill(host, suggestions, field(schema, root, "value", "$", schema.title));
    if (focusPath) at(focusPath)?.querySelector("input, select")?.focus();
  }

  draw();
  return {
    /** Each goes under the innermost field on its path. */
    showFaults(faults) {
      for (const place of host.querySelectorAll(".error")) place.textContent = "";
      for (const { path, message } of faults) {
        const steps = ["$", ...path];
        const outer = steps.map((_, count) => at(steps.slice(0, count + 1).join(".")));
        outer.findLast(Boolean).querySelector(".error").textContent ||= sentence(message);
      }
    },
  };
}

let lists = 0;

const option = (value) => el("option", { value });

const worded = (name) => sentence(name.replaceAll("_", " "));

/** The forms that a value may take. Leaving a field out stands for null. */
function waysOf(given, root) {
  const { $ref, anyOf, oneOf, ...own } = given;
  if ($ref) return waysOf(root.$defs[$ref.split("/").at(-1)], root);
  if (!(anyOf ?? oneOf)) return own.type === "null" ? [] : [own];
  const all = (anyOf ?? oneOf).flatMap((each) => waysOf(each, root));
  if (all.length === 1) return [{ examples: own.examples, ...all[0] }];
  // Text among other types is a value from the data, and not a name.
  const distinct = new Map(all.map((each) => [nameOf(each), { ...each, isLiteral: true }]));
  return [...distinct.values()].sort((a, b) => (b.type === "string") - (a.type === "string"));
}

const constants = ({ properties = {} }) =>
  Object.entries(properties).flatMap(([name, each]) => ("const" in each ? [[name, each.const]] : []));

const typeOf = ({ type }) => (type === "integer" ? "number" : type);

const nameOf = (way) => constants(way)[0]?.[1] ?? TYPES[typeOf(way)] ?? way.title;

const fits = (way, value) =>
  typeOf(way) === (Array.isArray(value) ? "array" : typeof value) &&
  constants(way).every(([name, constant]) => value[name] === constant);

/** An empty number is NaN, which keeps its type here, and is null in JSON. */
function blank(way) {
  if (way.type === "object") return Object.fromEntries(constants(way));
  return way.enum ? undefined : { array: [], number: NaN, boolean: true }[typeOf(way)];
}
