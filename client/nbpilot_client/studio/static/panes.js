// Which pane a narrow window shows, and the theme.

import { $ } from "./dom.js";

const THEME = "nbpilot-theme";
const tabs = document.querySelectorAll("[data-show]");
const root = document.documentElement;

export function showPane(name) {
  document.body.dataset.pane = name;
  for (const tab of tabs) tab.ariaPressed = String(tab.dataset.show === name);
}

for (const tab of tabs) tab.onclick = () => showPane(tab.dataset.show);
$("#new-run").onclick = () => showPane("notebook");

root.dataset.theme = localStorage.getItem(THEME) ?? "";
$("#theme").onclick = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  localStorage.setItem(THEME, root.dataset.theme);
};
