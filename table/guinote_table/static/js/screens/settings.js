import { cardRow } from "../cards.js";
import { h, show } from "../dom.js";
import { CHOICES, change, settings } from "../settings.js";
import { choice, page, panel, toggle } from "../widgets.js";
import { t } from "../words.js";

function settingsPanels() {
  const pick = (name, words, options) =>
    choice(
      t(`settings.${name}`),
      CHOICES[name],
      settings[name],
      (value) => change(name, value),
      (_, at) => t(`settings.${words}`)[at],
      options,
    );
  const colour = (name) => pick(name, `${name}s`, { colour: true });
  const flag = (name, note) =>
    toggle(t(`settings.${name}`), settings[name], (value) => change(name, value), note);
  return [
    panel(
      t("settings.looks"),
      h(".preview", cardRow(["12O", "7C", "back"])),
      pick("cardSize", "sizes"),
      pick("numberSize", "numberSizes"),
      ["deckColour", "clothColour", "boardColour"].map(colour),
    ),
    panel(
      t("settings.play"),
      choice(
        t("settings.language"),
        CHOICES.language,
        settings.language,
        (value) => change("language", value),
        (each) => t(`language.${each}`),
      ),
      pick("speed", "speeds"),
      ["sounds", "animations", "scoreboards"].map((name) => flag(name)),
      flag("autoQueue", t("settings.autoQueue_note")),
    ),
  ];
}

/** It follows what other tabs change. */
export function settingsForm() {
  const form = h(".columns", settingsPanels());
  const redraw = () =>
    form.isConnected ? show(form, settingsPanels()) : removeEventListener("storage", redraw);
  addEventListener("storage", redraw);
  return form;
}

export const settingsScreen = () => page(t("home.settings"), settingsForm());
