// The game explained in words and pictures.

import { api } from "../api.js";
import { go, h } from "../dom.js";
import { attempt, page, panel } from "../widgets.js";
import { t } from "../words.js";
import { illustration } from "./illustrations.js";

export function helpPanels() {
  return Object.entries(t("help.topics")).map(([topic, [title, ...paragraphs]]) =>
    panel(
      title,
      illustration(topic),
      paragraphs.map((text) => h("p", text)),
    ),
  );
}

export function guideButton(style) {
  const onclick = attempt(async () => go(`table/${(await api("POST", "guided")).code}`));
  return h(`button.${style}`, { onclick }, t("guide.start"));
}

export const helpScreen = () =>
  page(
    t("home.help"),
    h(".help", panel(null, h("p", t("guide.about")), guideButton("primary")), helpPanels()),
  );
