// A match in play: it takes the server's messages, and sends what this seat does.

import { go, h, show, sleep } from "../dom.js";
import { paced, settings } from "../settings.js";
import { sound } from "../sounds.js";
import { isPressing } from "../taps.js";
import { closed, dialogsClosed, iconButton, toast } from "../widgets.js";
import { actionName, errorText, isCard, t } from "../words.js";
import { countdown } from "./clock.js";
import { Coach } from "./coach.js";
import { controlsFor, isSure, lapses } from "./controls.js";
import { countDialog } from "./count.js";
import { Dealer } from "./dealer.js";
import { listenToKeys } from "./keys.js";
import { showLastTrick, showMenu } from "./menu.js";
import { showReview } from "./review.js";
import { TableView } from "./view.js";

const LAPSE_MILLISECONDS = 3000;

export class Room {
  #latest = null; // the server's newest scene
  #offered = null; // that scene, once it has been played out
  #hint = null;
  #count = { key: null, box: null };
  #lapse = null;
  #drawn = null;
  #sent = {}; // the last action, and whether it repeated the one before

  constructor(table, send, signal) {
    Object.assign(this, { send, signal, seat: table.seat });
    const keys = {
      m: () => this.#latest && showMenu(this.table, this.#latest, this.isShared),
      l: () => this.view.scene && showLastTrick(this.view.scene, (seat) => this.view.nameOf(seat)),
      h: !table.terms.ranked && (() => send({ type: "hint" })),
    };
    this.view = new TableView(table, signal, {
      left: iconButton("menu", t("table.menu"), keys.m),
      right: [
        iconButton("last", t("table.last"), keys.l),
        keys.h && iconButton("hint", t("table.hint"), keys.h),
      ],
      choose: (card) => this.#act(card),
    });
    this.dealer = new Dealer(this, signal);
    this.coach = table.terms.guided ? new Coach(this.view, signal) : null;
    listenToKeys(this.view.board, keys, signal);
    addEventListener("settings", () => this.#draw(), { signal });
    document.addEventListener("visibilitychange", () => this.#updateCount(), { signal });
    for (const sign of ["pointerdown", "keydown"]) {
      addEventListener(sign, () => this.#isAway && send({ type: "back" }), { signal });
    }
  }

  get table() {
    return this.view.table;
  }

  get isShared() {
    return this.table.seats.filter(({ player }) => player).length > 1;
  }

  get #isAway() {
    return this.table.away.includes(this.seat) && this.#latest?.score.winner === null;
  }

  get #legal() {
    return this.#offered && !this.#offered.count ? this.#offered.legal : [];
  }

  receive(message) {
    if (message.type === "seats") {
      this.#tellWhoLeft(message);
      this.view.table = message;
    } else if (message.type === "scene") {
      this.#receiveScene({ ...message, receivedAt: performance.now() });
    } else if (message.type === "hint") {
      this.#hint = message;
      this.view.narrate(t("table.hinted", { action: actionName(message.action) }));
    } else if (message.type === "refused" && !(message.error === "stale" && this.#sent.isRepeat)) {
      sound("refused");
      toast(errorText(message));
    }
    this.#draw();
  }

  #tellWhoLeft({ seats }) {
    const seat = seats.findIndex(({ player }, at) => !player && this.table.seats[at].player);
    if (seat >= 0) toast(t("table.left", { name: this.view.nameOf(seat) }));
  }

  #receiveScene(scene) {
    const isNewTurn = turnKey(scene) !== (this.#latest && turnKey(this.#latest));
    this.#latest = scene;
    if (turnKey(scene) !== this.#count.key) this.#count.box?.close();
    else if (!this.#count.box.open)
      this.send({ type: "ready" }); // the first may have been lost
    else this.#updateCount();
    if (isNewTurn && this.isShared && !scene.count && !this.#isAway) this.#callToTurn(scene);
    for (const action of settings.autoQueue ? scene.unmarked : []) {
      if (action !== "declare" && action !== "ask") this.send({ type: "queue", action });
    }
    this.dealer.add(scene);
  }

  /** The clock runs, so nothing may hide his turn from him. */
  #callToTurn({ legal }) {
    if (legal.every((action) => action === "pass")) return;
    const boxes = document.querySelectorAll("dialog[open]:not(.question)");
    for (const box of boxes) box.close();
    if (boxes.length) toast(t("table.your_turn"));
    if (boxes.length || document.hidden) sound("turn");
  }

  async showCount(scene) {
    const key = turnKey(scene);
    if (key === this.#count.key || key !== turnKey(this.#latest)) return;
    await this.coach?.beforeCount(scene);
    if (this.signal.aborted) return;
    const review = () => {
      this.send({ type: "reviewing" });
      showReview(this.table.code, scene.number);
    };
    const box = countDialog(scene, this.table, review);
    this.#count = { key, box };
    this.#updateCount();
    if (scene.count.winner !== null) sound(scene.count.winner === this.seat % 2 ? "won" : "lost");
    await closed(box);
    if (scene.score.winner === null) this.send({ type: "ready" });
    else if (!this.signal.aborted) go(box.returnValue);
  }

  /** The end of a match stays news on the first page until he can have seen it here. */
  #updateCount() {
    const { box } = this.#count;
    if (!box?.open) return;
    const isOver = this.#latest.score.winner !== null;
    const isInvited = isOver && this.isShared && this.table.has_rematch;
    show(box.querySelector(".time-left"), countdown(this.#latest));
    show(box.querySelector(".note"), isInvited && t("count.rematch_waits"));
    if (isOver && !document.hidden) this.send({ type: "seen" });
  }

  /** Let the player answer this scene, or with null nothing. */
  offer(scene) {
    this.#offered = scene;
    this.#lapse = null;
    if (scene && lapses(scene)) this.#passSoon(scene);
    this.#draw();
    if (this.#legal.length > 1) this.view.narrate(t("table.your_turn"));
  }

  /** It waits for a tap that has begun, and starts again if he was looking at something else. */
  #passSoon(scene) {
    const seconds = paced(LAPSE_MILLISECONDS) / 1000;
    const lapse = (this.#lapse = { clock: [seconds, seconds], receivedAt: performance.now() });
    setTimeout(async () => {
      while (isPressing()) await sleep(50);
      const wasCovered = await dialogsClosed();
      if (this.#lapse !== lapse || this.signal.aborted) return;
      if (wasCovered) this.offer(scene);
      else this.#act("pass");
    }, 1000 * seconds);
  }

  async #act(action) {
    const scene = this.#offered;
    if (!this.#legal.length) return toast(t("error.not_your_turn"));
    if (!isCard(action)) this.#lapse = null; // he has answered in time, however long he takes to confirm
    this.#draw();
    if (!(await isSure(action, scene, this.seat))) return this.offer(this.#offered);
    const { turn } = scene;
    this.#sent = { action, turn, isRepeat: action === this.#sent.action && turn === this.#sent.turn };
    this.send({ type: "act", action, turn });
    this.coach?.afterAction();
  }

  async #queue(action, wanted) {
    const asked = this.#latest;
    if (wanted && !(await isSure(action, asked, this.seat))) return;
    this.send({ type: "queue", action, wanted });
    if (asked.legal.includes(action) && asked.turn !== this.#latest.turn) toast(t("table.queued_late"));
  }

  #draw() {
    const { view } = this;
    if (!view.scene) return;
    const legal = this.#legal;
    const playable = legal.filter(isCard);
    const hint = legal.length && this.#hint?.turn === this.#offered.turn ? this.#hint.action : null;
    view.board.marks = { playable: playable.length ? playable : null, hint };
    view.mover = this.#offered?.count ? null : this.#offered;
    view.element.dataset.turn = legal.length ? this.#offered.turn : "";
    view.show();
    document.title = `${playable.length && this.isShared ? `${t("table.your_turn")} · ` : ""}Guiñote`;
    const latest = this.#latest;
    this.#drawControls({ latest, legal, hint, timed: this.#lapse ?? latest, isShared: this.isShared });
  }

  /** Only when something has changed: a button that is replaced under a finger loses its tap. */
  #drawControls(state) {
    const { controls } = this.view;
    const inputs = JSON.stringify([state, this.#isAway, settings.scoreboards]);
    if (this.#drawn === (this.#drawn = inputs)) return;
    const focused = controls.contains(document.activeElement) && document.activeElement.value;
    const answers = {
      act: (action) => this.#act(action),
      queue: (...mark) => this.#queue(...mark),
      nameOf: (seat) => this.view.nameOf(seat),
    };
    const comeBack = h(
      "button.primary",
      { onclick: () => this.send({ type: "back" }) },
      t("table.come_back"),
    );
    show(controls, this.#isAway ? comeBack : controlsFor(state, answers));
    if (focused) controls.querySelector(`[value="${focused}"]`)?.focus();
  }
}

/** A count shares its turn with the next deal's first card, and with the giving up of the match. */
const turnKey = ({ turn, count }) => `${turn} ${count?.reason}`;
