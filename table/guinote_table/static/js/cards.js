// The deck's drawings, which the server sends once.

import { h, svg } from "./dom.js";
import { settings } from "./settings.js";
import { cardName, t } from "./words.js";

export const TALLNESS = 1.55;
const PIPS = { O: "oros", C: "copas", E: "espadas", B: "bastos" };

export async function loadDeck() {
  const text = await (await fetch("deck.svg")).text();
  const definitions = new DOMParser().parseFromString(text, "image/svg+xml").querySelector("defs");
  document.getElementById("deck").append(svg("svg", {}, definitions));
  for (const index of definitions.querySelectorAll(".index")) {
    const width = /-1\d/.test(index.parentNode.id) ? 45 : 27;
    index.prepend(svg("rect", { x: 14, y: 14, width, height: 70, rx: 4, fill: "#fffcf2", stroke: "none" }));
  }
  addEventListener("settings", () => sizeNumbers(definitions));
}

function sizeNumbers(definitions) {
  for (const index of definitions.querySelectorAll(".index")) {
    index.setAttribute("transform", `translate(14 14) scale(${settings.numberSize}) translate(-14 -14)`);
    index.firstChild.setAttribute("opacity", settings.numberSize > 1 ? 1 : 0);
  }
}

export const drawing = (card) =>
  svg("svg", { viewBox: "0 0 200 310", "aria-hidden": "true" }, svg("use", { href: `#g-${card}` }));

export const picture = (card) =>
  h(
    "span.picture",
    { role: "img", "aria-label": card === "back" ? t("table.back") : cardName(card) },
    drawing(card),
  );

export function pip(suit) {
  const viewBox = "OC".includes(suit) ? "-42 -42 84 84" : "-62 -62 124 124";
  const label = { role: "img", "aria-label": t(`suit.${suit}`) };
  return svg("svg", { class: "pip", viewBox, ...label }, svg("use", { href: `#g-${PIPS[suit]}` }));
}

export const cardRow = (cards, caption = () => null) =>
  h(
    ".cards",
    cards.map((card, at) => h("figure", picture(card), caption(card, at))),
  );
