// The game explained in words and pictures. The cards' order and worth come from the engine.

import { server } from "../api.js";
import { cardRow } from "../cards.js";
import { h } from "../dom.js";
import { page, panel } from "../widgets.js";
import { t } from "../words.js";

const PICTURES = {
  goal: ["1O", "1C", "1E", "1B"],
  tricks: ["4E", "1E", "2O", "3C"],
  cantes: ["10C", "12C"],
  exchange: ["7O", "1O"],
  arrastre: ["12B", "3B"],
};

function picturesFor(topic) {
  const { ranks } = server.about;
  if (topic === "cards") {
    return cardRow(
      ranks.map(({ number }) => `${number}O`),
      (_, at) => h("figcaption", ranks[at].points),
    );
  }
  const captions = t("help.captions")[topic];
  return PICTURES[topic] && cardRow(PICTURES[topic], (_, at) => h("figcaption", captions[at]));
}

export function helpPanels() {
  return Object.entries(t("help.topics")).map(([topic, [title, ...paragraphs]]) =>
    panel(
      title,
      picturesFor(topic),
      paragraphs.map((text) => h("p", text)),
    ),
  );
}

export const helpScreen = () => page(t("home.help"), h(".help", helpPanels()));
