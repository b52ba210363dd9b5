// Terms that open their card, and searches that the user runs.

import { $, counted, el, fill, rendered, sentence } from "./dom.js";

const dialog = $("#knowledge");
const form = $("form", dialog);
const KINDS = { card: "Concept", guide: "Guide", user: "Your page", wikipedia: "Wikipedia" };

let run;
let cards = new Map();
let pattern = null;
let searches = 0;

export const useKnowledgeOf = (opened) => (run = opened);

export function setUpKnowledge({ terms, wikipedia }) {
  cards = new Map(Object.entries(terms).map(([term, card]) => [term.toLowerCase(), card]));
  const longestFirst = [...cards.keys()].sort((a, b) => b.length - a.length);
  const escaped = longestFirst.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  pattern = new RegExp(`(?<![\\p{L}\\d_])(${escaped.join("|")})(?![\\p{L}\\d_])`, "iu");
  if (wikipedia)
    Object.assign($("[value=search_wikipedia]"), { disabled: false, textContent: "Wikipedia" });
  document.querySelectorAll(".with-terms").forEach(linkTerms);
}

/** Only a card's first mention in the element, so that prose stays easy to read. */
export function linkTerms(element) {
  if (!pattern) return element;
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  const linked = new Set();
  const link = (part, index) => {
    const card = index % 2 && cards.get(part.toLowerCase());
    if (!card || linked.has(card)) return part;
    linked.add(card);
    return el("button.term", { type: "button", onclick: () => lookUp(card) }, part);
  };
  for (const text of texts) {
    if (text.parentElement.closest("code, pre, a, button, h1, h2, h3, table")) continue;
    text.replaceWith(...text.data.split(pattern).map(link));
  }
  return element;
}

export function lookUp(pageId) {
  if (!dialog.open) dialog.showModal();
  return search("lookup_concept_card", pageId);
}

async function search(tool, query) {
  const mine = ++searches;
  const status = $("#search-status");
  status.textContent = "Searching…";
  $("#pages").replaceChildren();
  const found = await run
    .search(tool, query)
    .catch((error) => ({ status: "error", text: error.message, pages: [] }));
  if (mine !== searches) return;
  status.textContent =
    found.status === "ok" ? `Found ${counted(found.pages.length, "page")}.` : sentence(found.text);
  status.classList.toggle("error", found.status === "error");
  fill($("#pages"), found.pages.map(page));
}

function page({ title, kind, html, url }) {
  const link =
    url?.startsWith("https://") &&
    el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, "Read the article");
  return el(
    "article",
    {},
    el("small.label", {}, KINDS[kind]),
    el("h2", {}, title),
    rendered("div.cell", html),
    link,
  );
}

$("#open-knowledge").onclick = () => dialog.showModal();
form.onsubmit = (event) => {
  event.preventDefault();
  search(form.tool.value, form.query.value);
};
