// Plays the server's scenes out one after another, at a pace that a person can follow.

import { sleep } from "../dom.js";
import { paced } from "../settings.js";
import { sound } from "../sounds.js";
import { cardName, t } from "../words.js";

export class Dealer {
  #waiting = [];
  #shown = null;
  #isBusy = false;
  #cardLandedAt = 0;

  constructor(room, signal) {
    Object.assign(this, { room, signal });
  }

  get isBehind() {
    return this.#waiting.length > 0;
  }

  async add(scene) {
    this.#waiting.push(scene);
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.#waiting.length && !this.signal.aborted) await this.#perform(this.#waiting.shift());
    this.#isBusy = false;
  }

  /** Among people the clock runs meanwhile, so a page that has fallen behind hurries. */
  async #pause(milliseconds) {
    const isLate = document.hidden || (this.room.isShared && this.#waiting.length > 2);
    const length = this.room.isShared ? Math.min(milliseconds, paced(milliseconds)) : paced(milliseconds);
    if (!isLate && length > 0) await sleep(length);
  }

  async #perform(scene) {
    const { room } = this;
    if (scene.turn !== this.#shown?.turn) room.offerNothing();
    const dealAt = scene.events.findIndex(({ kind }) => kind === "deal");
    const earlier = dealAt < 0 ? scene.events : scene.events.slice(0, dealAt);
    for (const event of this.#shown ? earlier : []) await this.#follow(event, scene);
    if (scene.count) {
      if (dealAt < 0) this.#draw(scene);
      await room.showCount(scene);
    }
    if (dealAt >= 0) await this.#deal(scene);
    this.#draw(scene);
    room.offer(scene);
  }

  #draw(scene, options) {
    this.#shown = scene;
    this.room.board.draw(scene, options);
  }

  async #deal(scene) {
    sound("deal");
    this.room.board.clear();
    this.#draw(scene, { isDealing: true });
    this.room.showScore(scene);
    this.room.narrate(t("table.face_up", { card: cardName(scene.face_up) }));
    await this.#pause(900);
  }

  async #follow(event, outcome) {
    const { room } = this;
    const { kind, seat, card } = event;
    const shown = this.#shown;
    if (kind === "play") {
      if (seat !== room.seat) await this.#pause(this.#cardLandedAt + 650 - performance.now());
      sound("play");
      room.narrate(t("table.played", { name: room.nameOf(seat), card: cardName(card) }));
      const held = shown.held.with(seat, shown.held[seat] - 1);
      this.#draw({
        ...shown,
        held,
        hand: shown.hand.filter((each) => each !== card),
        trick: [...shown.trick, [seat, card]],
      });
      this.#cardLandedAt = performance.now();
    } else if (kind === "trick") {
      room.narrate(t("table.won_trick", { name: room.nameOf(seat) }));
      this.#draw({ ...shown, winning: shown.trick.find(([player]) => player === seat)?.[1] });
      await this.#pause(1000);
      sound("trick");
      this.#draw({ ...shown, trick: [] }, { exit: room.board.layout.pile(seat % 2 === room.seat % 2) });
      await this.#pause(300);
      this.#cardLandedAt = performance.now();
    } else if (kind === "draw") {
      if (seat === room.seat) room.narrate(t("table.drew", { card: cardName(card) }));
      // A scene holds one round of draws at most, and this seat plays no card after it.
      const { hand, stock } = outcome;
      const held = shown.held.map(() => hand.length);
      this.#draw({ ...shown, hand, held, stock, face_up: stock ? shown.face_up : null });
    } else if (kind !== "pass") {
      sound(kind);
      room.say(event);
      if (kind === "exchange" && outcome.face_up) this.#draw({ ...shown, face_up: outcome.face_up });
      await this.#pause(seat === room.seat ? 500 : 1300);
    }
  }
}
