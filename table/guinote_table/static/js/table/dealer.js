// Plays the server's scenes out one after another, at a pace that a person can follow.

import { sleep } from "../dom.js";
import { paced } from "../settings.js";
import { sound } from "../sounds.js";
import { dialogsClosed } from "../widgets.js";
import { after, collected, splitAtDeal } from "./steps.js";

export class Dealer {
  #waiting = [];
  #isBusy = false;
  #cardLandedAt = 0;

  constructor(room, signal) {
    Object.assign(this, { room, view: room.view, signal });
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

  /** Alone, nothing moves behind a dialog. Among people the clock runs, so a late page hurries. */
  async #pause(milliseconds) {
    const { isShared } = this.room;
    const isLate = document.hidden || (isShared && this.#waiting.length > 2);
    const length = isShared ? Math.min(milliseconds, paced(milliseconds)) : paced(milliseconds);
    if (!isLate && length > 0) await sleep(length);
    if (!isShared) await dialogsClosed();
  }

  async #perform(scene) {
    const { room, view } = this;
    if (scene.turn !== view.scene?.turn) room.offer(null);
    const [earlier, isDealt] = splitAtDeal(scene);
    for (const event of view.scene ? earlier : []) {
      if (!this.signal.aborted) await this.#follow(event, scene);
    }
    if (this.signal.aborted) return;
    if (scene.count) {
      if (!isDealt) view.show(scene);
      await room.showCount(scene);
    }
    if (isDealt) await this.#deal(scene);
    view.show(scene);
    room.offer(this.isBehind ? null : scene);
    if (!this.isBehind) await room.coach?.atTurn(scene);
  }

  async #deal(scene) {
    sound("deal");
    this.view.board.clear();
    this.view.show(scene, { isDealing: true });
    this.view.narrate({ kind: "deal", card: scene.face_up });
    await this.#pause(900);
  }

  async #follow(event, outcome) {
    const { view } = this;
    const { kind, seat } = event;
    const isMine = seat === view.seat;
    if (kind === "pass") return;
    if (kind === "play" && !isMine) await this.#pause(this.#cardLandedAt + 650 - performance.now());
    if (kind !== "draw" || isMine) view.narrate(event);
    view.show(after(view.scene, event, outcome));
    if (kind === "play") {
      sound("play");
      this.#cardLandedAt = performance.now();
    } else if (kind === "trick") {
      await this.#pause(1000);
      await this.room.coach?.afterEvent(event);
      sound("trick");
      view.show(collected(view.scene), { exit: view.board.layout.pile(seat % 2 === view.seat % 2) });
      await this.#pause(300);
      this.#cardLandedAt = performance.now();
    } else if (kind !== "draw") {
      sound(kind);
      const bubble = view.call(event);
      setTimeout(() => bubble.remove(), paced(1900));
      await this.#pause(isMine ? 500 : 1300);
      await this.room.coach?.afterEvent(event);
    }
  }
}
