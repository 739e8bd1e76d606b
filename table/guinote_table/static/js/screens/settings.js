import { cardRow } from "../cards.js";
import { h, refresh } from "../dom.js";
import { CHOICES, change, settings } from "../settings.js";
import { choice, page, panel, toggle } from "../widgets.js";
import { loadWords, t } from "../words.js";

export async function switchLanguage(language) {
  change("language", language);
  await loadWords();
  refresh();
}

export function settingsPanels() {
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
      choice(t("settings.language"), CHOICES.language, settings.language, switchLanguage, (each) =>
        t(`language.${each}`),
      ),
      pick("speed", "speeds"),
      ["sounds", "animations", "scoreboards"].map((name) => flag(name)),
      flag("autoQueue", t("settings.autoQueue_note")),
    ),
  ];
}

export const settingsScreen = () => page(t("home.settings"), h(".columns", settingsPanels()));
