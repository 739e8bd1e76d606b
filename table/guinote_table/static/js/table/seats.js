// The names around the table, what they call out, and the scoreboards.

import { cardRow, pip } from "../cards.js";
import { h, range } from "../dom.js";
import { icon } from "../widgets.js";
import { cardName, seatName, t } from "../words.js";
import { saidText, sideNames } from "./count.js";

export function pin(element, { x, y, anchor }) {
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, translate: `${-anchor[0]}% ${-anchor[1]}%` });
  return element;
}

export function clockBar({ clock, receivedAt }) {
  if (!clock) return null;
  const [left, length] = clock;
  const spent = length - left + (performance.now() - receivedAt) / 1000;
  return h("i.clock", { style: { "animation-duration": `${length}s`, "animation-delay": `${-spent}s` } });
}

export function plate(table, seat, scene, isMover) {
  const sitter = table.seats[seat];
  const absence = table.away.includes(seat)
    ? "away"
    : sitter.player && !table.present.includes(seat) && "offline";
  return h(
    `.plate.${isMover ? "mover" : ""}.${seat % 2 === table.seat % 2 ? "ours" : "theirs"}`,
    h(
      ".who",
      icon(sitter.player ? "person" : "cpu"),
      h("bdi", sitter.player ? seatName(sitter) : t(`level.${sitter.level}`)),
    ),
    absence && h("small", t(`table.${absence}`)),
    canteChips(scene, seat),
    isMover && clockBar(scene),
  );
}

export function canteChips(scene, seat) {
  const cantes = scene.cantes.filter((cante) => cante.seat === seat);
  return cantes.map(({ points, suit }) => h("span.chip", points, suit && pip(suit)));
}

export function callText({ kind, suit, card, points }) {
  const details = { points, suit: suit && t(`suit.${suit}`), card: card && cardName(card) };
  return t(`call.${kind === "sing" && !suit ? "hidden" : kind}`, details);
}

export function bubble(event, name) {
  const cards = event.cards ?? (event.card ? [event.card] : []);
  return h(
    ".bubble",
    h("small", h("bdi", name)),
    h("strong", callText(event)),
    cards.length > 0 && cardRow(cards),
  );
}

export function scoreboards({ points, said, score }, { seat, terms: { rules } }) {
  return [seat % 2, 1 - (seat % 2)].map((side, at) => {
    const marks = (name, length) =>
      h(
        `span.${name}`,
        { role: "img", "aria-label": `${t(`count.${name}`)}: ${score[name][side]}` },
        range(Math.min(length, 9)).map((n) => h(`i.${n < score[name][side] ? "won" : ""}`)),
      );
    return h(
      `.scoreboard.${at ? "theirs" : "ours"}`,
      h(".side", h("span", sideNames(rules)[at]), points && h("b", points[side])),
      h(
        ".side",
        h(".marks", marks("garras", rules.garras), marks("cotos", rules.cotos)),
        said && h("small", saidText(said[side])),
      ),
    );
  });
}
