// A match in play: the bar, the cloth, and what this seat may do now.

import { pip } from "../cards.js";
import { go, h, range, show } from "../dom.js";
import { paced, settings } from "../settings.js";
import { sound } from "../sounds.js";
import { closed, iconButton, toast } from "../widgets.js";
import { actionName, errorText, isCard, seatName, t } from "../words.js";
import { Board } from "./board.js";
import { countDialog } from "./count.js";
import { Dealer } from "./dealer.js";
import { showLastTrick, showMenu } from "./menu.js";
import { bubble, callText, canteChips, clockBar, pin, plate, scoreboards } from "./seats.js";

export class Room {
  #scores = h(".scores");
  #plates = h(".plates");
  #controls = h(".controls");
  #narrator = h(".unseen", { role: "log", "aria-live": "polite" });
  #scene = null; // the last one that was played out
  #latest = null;
  #isOffering = false;
  #hint = null;
  #count = { turn: null, box: null };
  #seenOffers = new Set();
  #lapse = null;

  constructor(table, send, signal) {
    Object.assign(this, { table, send, seat: table.seat });
    const { players } = table.terms.rules;
    this.placeOf = (seat) => ((seat - this.seat + players) % players) * (4 / players);
    this.board = new Board(
      players,
      this.placeOf,
      (seat) => this.nameOf(seat),
      (card) => this.#act(card),
    );
    this.board.element.append(this.#plates, this.#controls);
    this.dealer = new Dealer(this, signal);
    this.keys = {
      m: () => showMenu(this.table, this.#latest, this.isShared),
      l: () => this.#scene && showLastTrick(this.#scene, (seat) => this.nameOf(seat)),
    };
    if (!table.terms.ranked) this.keys.h = () => send({ type: "hint" });
    const tools = [
      iconButton("last", t("table.last"), this.keys.l),
      this.keys.h && iconButton("hint", t("table.hint"), this.keys.h),
    ];
    this.element = h(
      ".room",
      h("header", iconButton("menu", t("table.menu"), this.keys.m), this.#scores, tools),
      this.board.element,
      this.#narrator,
    );
    for (const change of ["resize", "settings"]) addEventListener(change, () => this.#draw(), { signal });
    addEventListener("keydown", (event) => this.#press(event), { signal });
  }

  get isShared() {
    return this.table.seats.filter(({ player }) => player).length > 1;
  }

  nameOf(seat) {
    const sitter = this.table.seats[seat];
    const isOneOfMany = !sitter.player && this.table.seats.length === 4;
    return isOneOfMany ? t(`place.${this.placeOf(seat)}`) : seatName(sitter);
  }

  receive(message) {
    if (message.type === "seats") {
      this.table = message;
    } else if (message.type === "scene") {
      this.#latest = { ...message, receivedAt: performance.now() };
      if (!message.count) this.#count.box?.close();
      else if (this.#count.turn === message.turn && !this.#count.box.open) this.send({ type: "ready" });
      this.#queueForMe(message);
      this.dealer.add(this.#latest);
    } else if (message.type === "lost") {
      this.#seenOffers.clear(); // a restarted server has forgotten the queue
    } else if (message.type === "hint") {
      this.#hint = message;
      this.narrate(t("table.hinted", { action: actionName(message.action) }));
    } else if (message.type === "refused" && message.error !== "stale") {
      sound("refused");
      toast(errorText(message));
    }
    this.#draw();
  }

  /** Each new chance is queued once, so that the player can take it back. */
  #queueForMe({ offers }) {
    const isNew = (action) => !this.#seenOffers.has(action) && action !== "declare" && action !== "ask";
    for (const action of settings.autoQueue ? offers.filter(isNew) : []) this.send({ type: "queue", action });
    this.#seenOffers = new Set(offers);
  }

  narrate(text) {
    this.#narrator.append(h("p", text));
    if (this.#narrator.children.length > 8) this.#narrator.firstChild.remove();
  }

  say(event) {
    const name = this.nameOf(event.seat);
    const { layout } = this.board;
    const call = pin(bubble(event, name), { ...layout.inTrick(this.placeOf(event.seat)), anchor: [50, 50] });
    this.board.element.querySelector(".bubble")?.remove();
    this.board.element.append(call);
    this.narrate(`${name}: ${callText(event)}`);
    setTimeout(() => call.remove(), paced(1900));
  }

  async showCount(scene) {
    if (this.#count.turn === scene.turn || !this.#latest.count) return;
    const box = countDialog(scene, this.table);
    this.#count = { turn: scene.turn, box };
    this.showScore(scene);
    if (scene.count.winner !== null) sound(scene.count.winner === this.seat % 2 ? "won" : "lost");
    await closed(box);
    if (scene.score.winner === null) this.send({ type: "ready" });
    else if (box.returnValue) go("");
  }

  showScore(scene) {
    show(this.#scores, settings.scoreboards && scoreboards(scene, this.table));
  }

  offerNothing() {
    clearTimeout(this.#lapse);
    this.#isOffering = false;
    this.#draw();
  }

  offer(scene) {
    clearTimeout(this.#lapse);
    this.#scene = scene;
    this.#isOffering = !this.dealer.isBehind;
    if (scene.lapses && this.#isOffering) this.#lapse = setTimeout(() => this.#act("pass"), paced(2500));
    this.showScore(scene);
    this.#draw();
    if (this.#legal.length) this.narrate(t("table.your_turn"));
  }

  get #legal() {
    return this.#isOffering && !this.#scene.count ? this.#scene.legal : [];
  }

  #act(action) {
    if (this.#legal.length) this.send({ type: "act", action, turn: this.#scene.turn });
    else toast(t("error.not_your_turn"));
  }

  #draw() {
    const scene = this.#scene;
    if (!scene) return;
    const { layout } = this.board;
    const playable = this.#legal.filter(isCard);
    const hint = this.#isOffering && this.#hint?.turn === scene.turn ? this.#hint.action : null;
    this.board.mark({ playable: playable.length ? playable : null, hint });
    this.element.dataset.turn = this.#legal.length ? scene.turn : "";
    this.#scores.style.visibility = settings.scoreboards ? "" : "hidden";
    const isMover = (seat) => this.#isOffering && !scene.count && scene.to_move === seat;
    const others = range(this.table.seats.length).filter((seat) => seat !== this.seat);
    show(
      this.#plates,
      others.map((seat) =>
        pin(plate(this.table, seat, scene, isMover(seat)), layout.plate(this.placeOf(seat))),
      ),
    );
    const focused = this.#controls.contains(document.activeElement) && document.activeElement.value;
    pin(
      show(this.#controls, canteChips(scene, this.seat), this.#buttons(hint)),
      layout.plate(0),
    ).classList.toggle("low", layout.isLow);
    if (focused) this.#controls.querySelector(`[value="${focused}"]`)?.focus();
  }

  #buttons(hint) {
    if (this.table.away.includes(this.seat))
      return h("button.primary", { onclick: () => this.send({ type: "back" }) }, t("table.come_back"));
    const legal = this.#legal;
    // The newest offers, since a window does not wait for the animations.
    const { offers, queued, worth } = this.#latest;
    const isWindow = this.isShared && legal.includes("pass");
    const direct = isWindow ? [] : legal.filter((action) => !isCard(action) && legal.length > 1);
    const button = (action, style, attributes) => {
      const name = actionName(action, worth);
      const label = action in worth ? [t("table.sing", { points: worth[action] }), pip(action.at(-1))] : name;
      return h(
        `button.${style}.${action === hint ? "hinted" : ""}`,
        { value: action, "aria-label": name, ...attributes },
        label,
      );
    };
    const queueing = (action) => {
      const wanted = !queued.includes(action);
      return button(action, "queue", {
        "aria-pressed": String(!wanted),
        title: t("table.queue"),
        onclick: () => this.send({ type: "queue", action, wanted }),
      });
    };
    const prompt = isWindow ? offers.length > 0 && "announce" : legal.some(isCard) && "your_turn";
    return [
      prompt && h("span.prompt", t(`table.${prompt}`), clockBar(this.#scene)),
      direct.map((action) =>
        button(action, action === "pass" ? "" : "primary", { onclick: () => this.#act(action) }),
      ),
      !this.#latest.count && offers.filter((action) => !direct.includes(action)).map(queueing),
    ];
  }

  #press(event) {
    if (document.querySelector("dialog") || event.repeat || event.ctrlKey || event.metaKey || event.altKey)
      return;
    const cards = this.board.handCards;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const at = cards.indexOf(document.activeElement);
    if (step) cards.at(at < 0 ? Math.min(0, step) : (at + step) % cards.length)?.focus();
    else if (/^[1-9]$/.test(event.key)) cards[event.key - 1]?.click();
    else if (event.key.length === 1) this.keys[event.key.toLowerCase()]?.();
  }
}
