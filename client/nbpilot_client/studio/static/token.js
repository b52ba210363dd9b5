// The token comes in the link's fragment, and is kept for this tab alone.

import { $ } from "./dom.js";

const NAME = "nbpilot-token";
const dialog = $("#unlock");

export const token = () => sessionStorage.getItem(NAME);

export const askForToken = () => dialog.open || dialog.showModal();

/** Moves a token out of the address, where it would be bookmarked or shown. */
export function takeTokenFromAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  if (!fragment.has("token")) return;
  sessionStorage.setItem(NAME, fragment.get("token"));
  fragment.delete("token");
  history.replaceState(null, "", `#${fragment}`);
  dialog.close();
}

$("form", dialog).onsubmit = (event) => {
  event.preventDefault();
  const given = event.target.token.value.trim().replace(/^.*#token=/, "");
  sessionStorage.setItem(NAME, given.replace(/[^ -~]/g, "")); // a header takes no other characters
  event.target.reset();
  dialog.close();
  dispatchEvent(new Event("outdated"));
};
