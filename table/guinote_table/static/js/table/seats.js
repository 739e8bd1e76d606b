// The names around the table, what they call out, and the scoreboards.

import { cardRow, pip } from "../cards.js";
import { h, range } from "../dom.js";
import { icon } from "../widgets.js";
import { cardName, playerName, saidText, seatName, t } from "../words.js";
import { clockBar } from "./clock.js";

const MOST_MARKS = 7; // that a phone's scoreboard holds

export function pin(element, { x, y, anchor, width }) {
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, translate: `${-anchor[0]}% ${-anchor[1]}%` });
  element.style.setProperty("--room", `${width}px`);
  return element;
}

/** Anticlockwise from this seat's own: 0 at the bottom, 1 right, 2 top, 3 left. */
export function placeOf({ seat: own, seats }, seat) {
  return ((seat - own + seats.length) % seats.length) * (4 / seats.length);
}

export const sideNames = ({ players }) => t(players === 2 ? "table.sides_of_two" : "table.sides");

/** Among four, a CPU goes by its place. */
export function nameAt(table, seat) {
  const sitter = table.seats[seat];
  const isOneOfMany = !sitter.player && !sitter.alias && table.seats.length === 4;
  return isOneOfMany ? t(`place.${placeOf(table, seat)}`) : seatName(sitter);
}

/** `turn` is the scene that waits for this seat, if one does. */
export function plate(table, seat, scene, turn) {
  const { player, alias, level } = table.seats[seat];
  const isOurs = seat % 2 === table.seat % 2;
  const role = t(isOurs ? "table.partner" : "table.rival");
  const name = player ? playerName(player) : alias;
  const absence = table.away?.includes(seat)
    ? "away"
    : player && table.present?.includes(seat) === false && "offline";
  const note = absence
    ? t(`table.${absence}`)
    : name
      ? table.seats.length === 4 && role
      : t(`level.${level}`);
  return h(
    `.plate.${turn ? "mover" : ""}.${isOurs ? "ours" : "theirs"}`,
    h(".who", icon(name ? "person" : "cpu"), h("bdi", name ?? role)),
    note && h("small", note),
    canteChips(scene, seat),
    clockBar(turn),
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

/** One for each garra or coto, or where that would not fit, one and a number. */
export function marks(name, won, length, isCrowded = false) {
  const mark = (number) => h(`i.${number < won ? "won" : ""}`);
  return h(
    `span.${name}`,
    { role: "img", "aria-label": `${t(`count.${name}`)}: ${won} / ${length}` },
    isCrowded ? [mark(0), `${won}/${length}`] : range(length).map(mark),
  );
}

export function scoreboards({ points, said, score }, { seat, terms: { rules } }) {
  const isCrowded = rules.garras + rules.cotos > MOST_MARKS;
  return [seat % 2, 1 - (seat % 2)].map((side, at) => {
    const marksOf = (name) => marks(name, score[name][side], rules[name], isCrowded);
    return h(
      `.scoreboard.${at ? "theirs" : "ours"}`,
      h(".side", h("span", sideNames(rules)[at]), points && h("b", points[side])),
      h(".side", h(".marks", marksOf("garras"), marksOf("cotos")), said && h("small", saidText(said[side]))),
    );
  });
}
