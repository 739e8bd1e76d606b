// The cards on the cloth. Each is placed by a transform, so that any change of place is animated.

import { drawing, pip } from "../cards.js";
import { h, range, show } from "../dom.js";
import { paced, settings } from "../settings.js";
import { cardName, t } from "../words.js";
import { Layout } from "./layout.js";

const TOP_LAYER = 90;

export class Board {
  element = h(".board");
  #cards = new Map();
  #stockLabel = h(".stock-label");
  #scene = null;
  marks = {}; // the `playable` cards, and a `hint`

  /** `placeOf` turns a seat into a place, and `choose` is told of a click on a card in the hand. */
  constructor(players, placeOf, nameOf, choose) {
    Object.assign(this, { players, placeOf, nameOf, choose });
    this.element.append(this.#stockLabel);
  }

  get layout() {
    return new Layout(this.element.clientWidth, this.element.clientHeight, this.players);
  }

  get handCards() {
    return (this.#scene?.hand ?? []).map((card) => this.#cards.get(card));
  }

  clear() {
    for (const card of this.#cards.values()) card.remove();
    this.#cards.clear();
  }

  /** New cards come from the stock, and those that are gone leave for `exit`. */
  draw(scene, { exit = null, isDealing = false }) {
    this.#scene = scene;
    const layout = this.layout;
    const wanted = new Map(this.#sprites(scene, layout).map((sprite) => [sprite.key, sprite]));
    for (const [key, card] of this.#cards) {
      if (wanted.has(key)) continue;
      this.#cards.delete(key);
      const leaves = exit && settings.animations && !key.startsWith("back");
      if (leaves) put(card, exit, 0).classList.add("leaving");
      setTimeout(() => card.remove(), leaves ? paced(400) : 0);
    }
    const fresh = [...wanted.values()].filter(({ key }) => !this.#cards.has(key));
    for (const sprite of fresh) this.#add(sprite, sprite.from ?? layout.stock());
    if (fresh.length) this.element.getBoundingClientRect(); // the browser notes where they start
    for (const sprite of wanted.values()) {
      const delay = isDealing && settings.animations ? paced(70 * (sprite.order ?? 0)) : 0;
      this.#dress(put(this.#cards.get(sprite.key), sprite.spot, delay), sprite);
    }
    this.#label(scene, layout);
    this.#keepFocusInHand();
  }

  #sprites(scene, layout) {
    const { playable, hint } = this.marks;
    const sprites = [];
    const add = (key, face, spot, more) =>
      sprites.push({ key, face, spot, layer: sprites.length + 1, ...more });
    if (scene.face_up)
      add(scene.face_up, scene.face_up, layout.faceUp(), {
        label: t("table.face_up", { card: cardName(scene.face_up) }),
        mood: "face-up",
      });
    for (const at of range(Math.min(4, Math.max(0, scene.stock - 1))))
      add(`back-stock-${at}`, "back", layout.stock(1.5 * at));
    scene.tricks_won.forEach((count, side) => {
      const spot = layout.pile(this.placeOf(side) === 0 || (this.players === 4 && this.placeOf(side) === 2));
      for (const at of range(Math.min(3, count)))
        add(`back-pile-${side}-${at}`, "back", { ...spot, turn: 84 + 7 * at }, { from: spot });
    });
    scene.held.forEach((count, seat) => {
      const place = this.placeOf(seat);
      for (const at of range(place && count))
        add(`back-${seat}-${at}`, "back", layout.held(place, at, count), { order: at });
    });
    for (const [seat, card] of scene.trick) {
      const place = this.placeOf(seat);
      add(card, card, layout.inTrick(place), {
        from: layout.held(place),
        label: t("table.lying", { card: cardName(card), name: this.nameOf(seat) }),
        ...(card === scene.winning && { mood: "winning", layer: TOP_LAYER }),
      });
    }
    scene.hand.forEach((card, at) => {
      const spot = layout.inHand(at, scene.hand.length);
      const mood = card === hint ? "hinted" : playable && (playable.includes(card) ? "playable" : "barred");
      spot.y -= { hinted: 20, playable: 8 }[mood] ?? 0;
      add(card, card, spot, { isMine: true, order: at, mood });
    });
    return sprites;
  }

  #add({ key, face }, start) {
    const onclick = () => this.#scene.hand.includes(key) && this.choose(key);
    const card = put(h("button.card", { "data-card": face, onclick }, drawing(face)), start, 0);
    this.#cards.set(key, card);
    // The hand's elements stay in its order, for the Tab key and for screen readers.
    const { hand } = this.#scene;
    const next =
      hand.includes(key) && hand.slice(hand.indexOf(key) + 1).find((each) => this.#cards.has(each));
    this.element.insertBefore(card, this.#cards.get(next) ?? null);
  }

  #keepFocusInHand() {
    if (document.activeElement.matches(".card:not(.mine)")) this.handCards[0]?.focus({ preventScroll: true });
  }

  #dress(card, { face, layer, isMine, mood, label }) {
    card.className = `card ${isMine ? "mine" : ""} ${mood || ""}`;
    card.style.zIndex = layer;
    card.tabIndex = isMine ? 0 : -1;
    card.role = isMine ? null : "img";
    card.inert = face === "back";
    const name = face === "back" ? t("table.back") : cardName(face);
    card.ariaLabel = label ?? (mood === "barred" ? t("table.barred", { card: name }) : name);
  }

  #label({ stock, trump, vuelta }, layout) {
    const { x, y, width } = layout.stock();
    const text = stock
      ? h("span", { "aria-label": t("table.stock", { stock }), role: "img" }, stock)
      : t("table.arrastre");
    show(this.#stockLabel, !stock && pip(trump), vuelta && h("b.vuelta", t("table.vuelta")), text);
    this.#stockLabel.classList.toggle("arrastre", !stock);
    this.#stockLabel.style.left = `${x + (stock ? 0 : 0.2 * width)}px`;
    this.#stockLabel.style.top = `${y + (stock ? 0.78 * width : 0)}px`;
  }
}

function put(card, { x, y, width, turn }, delay) {
  card.style.transitionDelay = `${delay}ms`;
  card.style.transform = `translate(${x}px, ${y}px) rotate(${turn}deg) scale(${width / 200})`;
  return card;
}
