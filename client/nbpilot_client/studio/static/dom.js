// Building elements. Strings always become text; only `rendered` parses HTML.

export const $ = (selector, within = document) => within.querySelector(selector);

export function el(tagAndClasses, properties = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const { data = {}, ...others } = properties;
  const element = Object.assign(document.createElement(tag), others);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(data)) if (value) element.dataset[name] = value;
  element.append(...present(children));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));

const present = (children) => children.flat(2).filter(Boolean);

const policy = window.trustedTypes?.createPolicy("rendered", { createHTML: (html) => html });

/** For the `html` fields of the API alone, which the server has escaped or cleaned. */
export function rendered(tagAndClasses, html) {
  const element = el(tagAndClasses, { innerHTML: policy ? policy.createHTML(html) : html });
  for (const link of element.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  }
  [element, ...element.querySelectorAll("pre, .table")].forEach(scrollable);
  return element;
}

const overflows = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const isCut =
      target.scrollWidth > target.clientWidth || target.scrollHeight > target.clientHeight + 1;
    if (isCut) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});

/** It takes the focus while it has more than it shows, so that the keyboard can scroll it. */
export function scrollable(element) {
  overflows.observe(element);
  return element;
}

/** Makes `work` what the form does. Its fields are still meanwhile, and its `.error` says why it failed. */
export function submitting(form, work) {
  const [fields, problem] = [$("fieldset", form), $(".error", form)];
  problem.textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    [fields.disabled, problem.textContent] = [true, ""];
    await work().catch((error) => (problem.textContent = sentence(error.message)));
    fields.disabled = false;
  };
}

export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code", {}, part) : part));

/** Runs `draw` only when its data has changed, so that focus and typed text survive updates. */
export function whenChanged(draw) {
  let last;
  return (data) => {
    const now = JSON.stringify(data);
    if (now !== last) draw(data);
    last = now;
  };
}

/** Keeps a pane at its end as it grows, unless the user has scrolled up to read. */
export function followEnd(pane) {
  let isFollowing = false;
  let lastTop = 0;
  pane.addEventListener("scroll", () => {
    const isAtEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 40;
    if (isAtEnd || pane.scrollTop < lastTop) isFollowing = isAtEnd;
    lastTop = pane.scrollTop;
  });
  const keepUp = () => isFollowing && pane.scrollTo(0, pane.scrollHeight);
  pane.addEventListener("load", keepUp, true); // a plot has its height only now
  new ResizeObserver(keepUp).observe(pane);
  return (follows = isFollowing) => {
    isFollowing = follows;
    keepUp();
    lastTop = pane.scrollTop;
  };
}

/** A file's name keeps its case. */
export const sentence = (text) =>
  /^\S+\.\w/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

let toastTimer;

export function toast(error) {
  Object.assign($("#toast"), { textContent: sentence(error.message), hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), 8000);
}
