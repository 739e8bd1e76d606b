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
  addEventListener("settings", () => sizeNumbers(definitions));
}

const scaledAbout = (x, y, scale) => `translate(${x} ${y}) scale(${scale}) translate(${-x} ${-y})`;

/** The picture shrinks towards the far side, to make room for a larger number. */
function sizeNumbers(definitions) {
  const size = settings.numberSize;
  for (const index of definitions.querySelectorAll(".index")) {
    const picture = index.previousElementSibling;
    picture.dataset.place ??= picture.getAttribute("transform");
    picture.setAttribute(
      "transform",
      `${scaledAbout(188, 250, 1 - 0.36 * (size - 1))} ${picture.dataset.place}`,
    );
    index.setAttribute("transform", scaledAbout(14, 14, size));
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
