// The pictures of the help and of the guided hand, made of the table's own parts.

import { server } from "../api.js";
import { cardRow } from "../cards.js";
import { h } from "../dom.js";
import { actionButton } from "../table/controls.js";
import { marks } from "../table/seats.js";
import { icon } from "../widgets.js";
import { t } from "../words.js";

const CARDS = {
  goal: ["1O", "1C", "1E", "1B"],
  tricks: ["4E", "1E", "2O", "3C"],
  cantes: ["10C", "12C"],
  exchange: ["7O", "3O"],
  arrastre: ["12B", "3B"],
};

const legend = (rows) =>
  h(
    "dl.legend",
    rows.map(([sample, text]) => [h("dt", { inert: true }, sample), h("dd", text)]),
  );

/** Their order and worth come from the engine. */
function cards() {
  const { ranks } = server.about;
  const caption = (_, at) => {
    const { number, points } = ranks[at];
    return h("figcaption", t("rank")[number] ?? number, h("small", t("help.points", { points })));
  };
  const row = cardRow(
    ranks.map(({ number }) => `${number}O`),
    caption,
  );
  row.classList.add("ranks");
  return row;
}

function seating() {
  const chair = (place, text) =>
    h(`span.plate.${place % 2 ? "theirs" : "ours"}`, h(".who", icon("person"), text));
  const others = [1, 2, 3].map((place) => chair(place, t(`place.${place}`)));
  return h(
    ".seating",
    { role: "img", "aria-label": t("help.seating") },
    chair(0, t("place.0")),
    others,
    h("b", "↺"),
  );
}

const score = () =>
  legend([
    [h(".marks", marks("garras", 2, 3)), t("help.legend.garras")],
    [h(".marks", marks("cotos", 1, 2)), t("help.legend.cotos")],
  ]);

function buttons() {
  const worth = { "sing C": 20 };
  const action = (name, style) => [actionButton(name, worth, style), t(`help.legend.${name.split(" ")[0]}`)];
  return legend([
    ...["sing C", "exchange", "ask", "declare"].map((name) => action(name, "primary")),
    action("pass", ""),
    [actionButton("sing C", worth, "queue", { "aria-pressed": "true" }), t("help.legend.queue")],
    ...["last", "hint", "menu"].map((name) => [icon(name), t(`help.legend.${name}`)]),
  ]);
}

/** Nothing, for a topic that has no picture. `shown` are cards in place of the usual example. */
export function illustration(topic, shown = CARDS[topic]) {
  const captions = t("help.captions")[topic];
  if (shown) return cardRow(shown, (_, at) => h("figcaption", captions[at]));
  return { cards, seating, score, buttons }[topic]?.();
}
