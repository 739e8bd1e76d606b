// A box for a hand as a player writes it.

import { h, show } from "../dom.js";
import { attempt, dialog } from "../widgets.js";
import { errorText, t } from "../words.js";

let draft = ""; // a slip that closes the box must not lose twenty typed tricks

/** `load` sends the text, and throws a refusal. */
export function pasteButton(load) {
  return h("button", { onclick: () => openBox(load) }, t("paste.open"));
}

function openBox(load) {
  const text = h("textarea", {
    rows: 10,
    spellcheck: "false",
    autocapitalize: "off",
    autofocus: true,
    placeholder: t("paste.example"),
    "aria-label": t("paste.title"),
    oninput: () => (draft = text.value),
  });
  text.value = draft;
  const fault = h("p.fault", { role: "alert" });
  const send = attempt(async () => {
    show(fault);
    try {
      await load(new Blob([text.value]));
      box.close();
    } catch (refusal) {
      if (!refusal.error) throw refusal;
      const { line, reason, cause } = refusal.details ?? {};
      if (refusal.error === "one_record") return show(fault, t("paste.one"));
      show(fault, line ? t("error.bad_line", { line, reason: reason ?? cause }) : errorText(refusal));
      if (line) selectLine(text, line);
    }
  });
  const about = h("small", t("paste.about"));
  const button = h("button.primary", { onclick: send }, t("paste.load"));
  const box = dialog(t("paste.title"), h(".stack", about, text, fault, button));
}

function selectLine(text, number) {
  const lines = text.value.split("\n").slice(0, number);
  const end = lines.join("\n").length;
  text.setSelectionRange(end - lines.at(-1).length, end);
  text.focus();
  text.scrollTop = (text.scrollHeight * (number - 3)) / text.value.split("\n").length;
}
