// What a table shows, in play or in a replay: the bar, the cloth and the names. One scene draws it all.

import { h, range, show } from "../dom.js";
import { settings } from "../settings.js";
import { cardName, t } from "../words.js";
import { Board } from "./board.js";
import { bubble, callText, canteChips, nameAt, pin, placeOf, plate, scoreboards } from "./seats.js";

export class TableView {
  scene = null;
  mover = null; // the scene whose turn is running, if it has been played out
  controls = h(".contents"); // for the owner to fill
  #ownCantes = h(".contents");
  #panel = h(".controls", this.#ownCantes, this.controls);
  #scores = h(".scores");
  #plates = h(".plates");
  #narrator = h(".unseen", { role: "log", "aria-live": "polite" });

  /** `left` and `right` are the bar's buttons, and `choose` is told of a click on a card in the hand. */
  constructor(table, signal, { left, right, choose = () => {} }) {
    Object.assign(this, { table, seat: table.seat });
    const place = (seat) => placeOf(this.table, seat);
    this.board = new Board(table.seats.length, place, (seat) => this.nameOf(seat), choose);
    this.board.element.append(this.#plates, this.#panel);
    this.element = h(".room", h("header", left, this.#scores, right), this.board.element, this.#narrator);
    addEventListener("settings", () => this.show(), { signal });
    const resizing = new ResizeObserver(() => this.show());
    resizing.observe(this.board.element);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  nameOf(seat) {
    return nameAt(this.table, seat);
  }

  show(scene = this.scene, options = {}) {
    if (!scene) return;
    this.scene = scene;
    const { table, mover } = this;
    const { layout } = this.board;
    this.board.draw(scene, options);
    show(this.#scores, settings.scoreboards && scoreboards(scene, table));
    const plateOf = (seat) => plate(table, seat, scene, mover?.to_move === seat ? mover : null);
    const others = range(table.seats.length).filter((seat) => seat !== this.seat);
    show(
      this.#plates,
      others.map((seat) => pin(plateOf(seat), layout.plate(placeOf(table, seat)))),
    );
    show(this.#ownCantes, canteChips(scene, this.seat));
    pin(this.#panel, layout.controls).classList.toggle("aside", layout.isLow);
  }

  /** Show a cante or another call. The caller takes it away. */
  call(event) {
    const spot = { ...this.board.layout.inTrick(placeOf(this.table, event.seat)), anchor: [50, 50] };
    const element = pin(bubble(event, this.nameOf(event.seat)), spot);
    this.board.element.querySelector(".bubble")?.remove();
    this.board.element.append(element);
    return element;
  }

  describe(event) {
    const details = { name: this.nameOf(event.seat ?? this.seat), card: event.card && cardName(event.card) };
    const words = { deal: "face_up", play: "played", trick: "won_trick", draw: "drew" }[event.kind];
    return words ? t(`table.${words}`, details) : `${details.name}: ${callText(event)}`;
  }

  /** For screen readers: an event, or a text. */
  narrate(news) {
    this.#narrator.append(h("p", news.kind ? this.describe(news) : news));
    if (this.#narrator.children.length > 8) this.#narrator.firstChild.remove();
  }
}
