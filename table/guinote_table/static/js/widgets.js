// Parts that several screens share.

import { h, refresh, svg } from "./dom.js";
import { errorText, t } from "./words.js";

const ICONS = {
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  close: "M6 6l12 12M18 6L6 18",
  menu: "M4 7h16M4 12h16M4 17h16",
  hint: "M9 18h6M10 21h4M9 15c0-2-3-3-3-6a6 6 0 0 1 12 0c0 3-3 4-3 6z",
  last: "M4 4v5h5M4.5 9a8 8 0 1 1-.3 5M12 8v4l3 2",
  cpu: "M7 7h10v10H7zM10 4v3M14 4v3M10 17v3M14 17v3M4 10h3M4 14h3M17 10h3M17 14h3",
  person: "M12 12a4 4 0 1 0 0-8 4 4 0 0 0 0 8zM4 21c0-8 16-8 16 0",
  online: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18",
  saved: "M6 3h12v18l-6-5-6 5z",
  ranking: "M8 4h8v6a4 4 0 0 1-8 0zM8 6H4c0 4 2 5 4 5M16 6h4c0 4-2 5-4 5M12 14v6M8 20h8",
  star: "M12 3l2.7 6 6.3.6-4.8 4.3 1.4 6.4-5.6-3.4-5.6 3.4 1.4-6.4L3 9.6l6.3-.6z",
  settings: "M4 7h9m4 0h3M4 17h3m4 0h9M15 4v6M9 14v6",
  help: "M12 6c-2-2-6-2-9-1v14c3-1 7-1 9 1 2-2 6-2 9-1V5c-3-1-7-1-9 1v14",
  cards: "M9 4h11v15H9zM9 7L3 9l4 12 6-2",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export const iconButton = (name, label, onclick) =>
  h("button.round", { "aria-label": label, title: label, onclick }, icon(name));

/** A popover that is shown last lies above any open dialog. */
export function raise(element) {
  for (const isShown of [false, true]) element.togglePopover?.(isShown);
}

export function toast(text) {
  const [toasts, note] = [document.getElementById("toasts"), h("p.toast", text)];
  raise(toasts);
  toasts.replaceChildren(note);
  setTimeout(() => note.remove(), Math.max(3500, 70 * text.length));
}

/** A handler that shows the server's refusals, and ignores a second click while it works. */
export function attempt(action) {
  let isBusy = false;
  return async (event) => {
    event?.preventDefault();
    if (isBusy) return;
    isBusy = true;
    try {
      await action(event);
    } catch (failure) {
      if (!failure.error) throw failure;
      if (failure.error === "logged_out") refresh();
      else toast(errorText(failure));
    } finally {
      isBusy = false;
    }
  };
}

export function page(title, ...content) {
  const back = h("a.button.round", { href: "#/", "aria-label": t("home.back") }, icon("back"));
  return h(".page", h("header", back, h("h1", title)), content);
}

export const panel = (title, ...content) => h("section.panel", title && h("h2", title), content);

/** One that is not modal leaves the rest of the page in use. */
export function dialog(title, content, { canClose = true, isModal = true } = {}) {
  const close = canClose && iconButton("close", t("close"), () => box.close());
  const box = h("dialog", { "aria-label": title }, h("header", h("h2", title), close), content);
  box.addEventListener("close", () => box.remove());
  box.addEventListener("click", (event) => {
    const { left, right, top, bottom } = box.getBoundingClientRect();
    const isInside = left <= event.x && event.x <= right && top <= event.y && event.y <= bottom;
    if (canClose && event.target === box && !isInside) box.close();
  });
  document.body.append(box);
  if (isModal) box.showModal();
  else box.show();
  return box;
}

export const closed = (box) => new Promise((resolve) => box.addEventListener("close", resolve));

/** Wait until none is open, and tell whether any was. */
export async function dialogsClosed() {
  const box = document.querySelector("dialog[open]");
  if (box) await closed(box).then(dialogsClosed);
  return Boolean(box);
}

/** `question` is a text or several. */
export async function confirmed(question, verb, style = "danger") {
  const answer = (value) => () => box.close(value);
  const buttons = [
    h("button", { onclick: answer("") }, t("cancel")),
    h(`button.${style}`, { onclick: answer("yes") }, verb),
  ];
  const box = dialog(verb, [[question].flat().map((text) => text && h("p", text)), h("footer", buttons)]);
  box.classList.add("question");
  await closed(box);
  return box.returnValue === "yes";
}

let groups = 0;

/** Radio buttons in a row. `describe` gives a value's text, and `colour` makes them swatches. */
export function choice(label, values, current, onchange, describe = String, { colour = false } = {}) {
  const name = `choice-${groups++}`;
  const options = values.map((value, at) => {
    const text = describe(value, at);
    const input = h("input", {
      type: "radio",
      name,
      checked: value === current,
      "aria-label": text,
      onchange: () => onchange(value),
    });
    return h("label", input, colour ? h("span.swatch", { style: { background: value } }) : h("span", text));
  });
  return h(".field", { role: "radiogroup", "aria-label": label }, h("span", label), h(".options", options));
}

export function toggle(label, checked, onchange, note) {
  const input = h("input", {
    type: "checkbox",
    role: "switch",
    checked,
    onchange: () => onchange(input.checked),
  });
  return h("label.field.toggle", h("span", label, note && h("small", note)), input);
}
