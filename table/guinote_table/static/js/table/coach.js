// The guided hand: each new thing is explained once, when it first comes up.

import { h } from "../dom.js";
import { illustration } from "../screens/illustrations.js";
import { change, settings } from "../settings.js";
import { closed, dialog } from "../widgets.js";
import { isCard, t } from "../words.js";

const may = (verb) => (scene) => scene.legal.some((action) => action.startsWith(verb));
const tricksDone = ({ tricks_won: [ours, theirs] }) => ours + theirs;

// `when` is asked at each of the learner's turns, and `event` names what others may do first.
// A lesson lies at the top, unless what it is about is there. The style sheet points at that.
// One that `asks` for a move lets him make it. One that `isOwed` comes at the end, if not before.
const LESSONS = {
  welcome: { when: () => true, isBelow: true },
  cards: { when: () => true, picture: () => illustration("cards") },
  trump: { when: (scene) => scene.face_up, isBelow: true },
  lead: { when: (scene) => scene.turn === 0, asks: true },
  trick: { event: "trick", isBelow: true },
  score: { when: tricksDone, isBelow: true },
  tools: { when: (scene) => tricksDone(scene) > 1, isBelow: true },
  cante: { when: may("sing"), event: "sing", asks: true, picture: () => illustration("cantes") },
  exchange: {
    when: may("exchange"),
    event: "exchange",
    asks: true,
    picture: ({ trump, face_up }, taken) => illustration("exchange", [`7${trump}`, taken ?? face_up]),
  },
  ask: { when: may("ask"), asks: true },
  pass: { when: (scene) => may("pass")(scene) && scene.legal.length > 1, asks: true },
  follow: { when: (scene) => scene.stock > 0 && scene.trick.length > 0, asks: true },
  arrastre: {
    when: (scene) => scene.stock === 0 && scene.legal.some(isCard),
    asks: true,
    picture: () => illustration("arrastre"),
  },
  last_trick: { when: (scene) => scene.hand.length === 1, asks: true },
  count: {},
  vuelta: { when: (scene) => scene.vuelta, isOwed: true, isBelow: true },
  declare: { when: may("declare"), isOwed: true, asks: true },
};

export class Coach {
  constructor(view, signal) {
    Object.assign(this, { view, signal });
  }

  /** Kept with the settings, so that a reload repeats none. */
  get #given() {
    return settings.lessons?.code === this.view.table.code ? settings.lessons.given : [];
  }

  atTurn(scene) {
    return this.#teach(({ when }) => !scene.count && scene.legal.length > 0 && when?.(scene), {
      isHisTurn: true,
    });
  }

  afterEvent({ kind, card }) {
    return this.#teach(({ event }) => event === kind, { card });
  }

  beforeCount({ count }) {
    return this.#teach((lesson) => lesson === LESSONS.count || (lesson.isOwed && count.winner !== null));
  }

  afterAction() {
    document.querySelector(".lesson")?.close("acted");
  }

  async #teach(isDue, occasion = {}) {
    for (const [name, lesson] of Object.entries(LESSONS)) {
      if (this.signal.aborted || this.#given.includes(name) || !isDue(lesson)) continue;
      const answer = await this.#explain(name, lesson, occasion);
      const given = answer === "all" ? Object.keys(LESSONS) : [...this.#given, name];
      if (!this.signal.aborted) change("lessons", { code: this.view.table.code, given });
      if (answer === "acted") return;
    }
  }

  async #explain(name, { picture, isBelow, asks }, { isHisTurn, card }) {
    const [title, text] = t(`lesson.${name}`);
    const buttons = [
      h("button", { onclick: () => box.close("all") }, t("guide.skip")),
      h("button.primary", { autofocus: true, onclick: () => box.close() }, t("guide.next")),
    ];
    const box = dialog(title, [picture?.(this.view.scene, card), h("p", text), h("footer", buttons)], {
      canClose: false,
      isModal: !(asks && isHisTurn),
    });
    box.classList.add("lesson", isBelow ? "below" : "above");
    this.view.element.dataset.lesson = name;
    await closed(box);
    delete this.view.element.dataset.lesson;
    return box.returnValue;
  }
}
