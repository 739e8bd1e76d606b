// Where everything lies on a cloth of a given size. Places go anticlockwise: bottom, right, top, left.

import { TALLNESS } from "../cards.js";
import { settings } from "../settings.js";

// Each place's card in a trick, in card widths from the middle.
const IN_A_CROSS = [
  [0, 0.56],
  [0.92, 0],
  [0, -0.56],
  [-0.92, 0],
];
const IN_A_ROW = [
  [-0.5, 0.3],
  [1.5, 0],
  [0.5, -0.2],
  [-1.5, 0],
];
const COLUMN = 136;
const TILTS = [-3, 6, 4, -7];

export class Layout {
  /** A low screen has no room for buttons above the hand, so they get a column of their own. */
  constructor(wholeWidth, height, players) {
    const isLow = height < 420 && wholeWidth > height;
    const width = wholeWidth - (isLow ? COLUMN : 0);
    Object.assign(this, { width, height, players, isLow, isTall: height > width });
    const share = this.isLow ? 0.37 : 0.25;
    this.card = Math.min((share * height) / TALLNESS, width / 4.2) * settings.cardSize;
    this.small = (0.56 * this.card) / settings.cardSize;
    this.handY = height - this.card * TALLNESS * (this.isLow ? 0.42 : 0.5) - (this.isLow ? 0 : 16);
    this.handTop = this.handY - (this.card * TALLNESS) / 2;
    const top = this.small * (this.isLow ? 0.7 : 1.15) + (this.isTall ? 34 : 0);
    const bottom = this.handTop - (this.isLow ? 8 : 64);
    this.middle = { x: width / 2 + (players === 2 && this.isTall ? 0.13 * width : 0), y: (top + bottom) / 2 };
    const room = isLow
      ? Math.min((bottom - top) / 2.3, width / (players === 4 ? 9 : 7))
      : (bottom - top) / 2.75;
    this.played = Math.min(1.64 * this.small, room);
  }

  inHand(at, count) {
    const step = Math.min(1.03 * this.card, (this.width - 26 - this.card) / 5);
    const offset = at - (count - 1) / 2;
    return {
      x: this.width / 2 + offset * step,
      y: this.handY + offset ** 2 * 1.3,
      width: this.card,
      turn: 1.4 * offset,
    };
  }

  /** Of another seat's card, or with no arguments of the middle of its hand. */
  held(place, at = 0, count = 1) {
    if (place === 0) return this.inHand(at, count);
    const offset = at - (count - 1) / 2;
    const along = offset * this.small * (place === 2 ? 0.46 : 0.3);
    const inset = this.small * (this.isLow || (this.isTall && place !== 2) ? -0.1 : 0.32) - offset ** 2 * 1.1;
    const spot =
      place === 2
        ? { x: this.width / 2 - along, y: inset }
        : { x: place === 1 ? this.width - inset : inset, y: this.middle.y + (place === 1 ? -along : along) };
    return { ...spot, width: this.small, turn: -90 * place + 5 * offset };
  }

  inTrick(place) {
    const [across, down] = (this.isLow ? IN_A_ROW : IN_A_CROSS)[place];
    const stagger = this.players === 2 && !this.isLow ? 0.4 * down : 0;
    const { middle, played } = this;
    return {
      x: middle.x + (across + stagger) * played,
      y: middle.y + down * played,
      width: played,
      turn: TILTS[place],
    };
  }

  /** It keeps the face-up card clear of the trick. */
  stock(lift = 0) {
    const isCornered = this.isTall && this.players === 4;
    const width = isCornered ? 1.2 * this.small : 0.85 * this.played;
    const beside = Math.min(
      0.2 * this.width,
      this.inTrick(this.players === 4 ? 3 : 0).x - 0.6 * this.played - 1.6 * width,
    );
    const x = this.isTall ? 14 + width / 2 : beside;
    const y = isCornered ? 14 + (width * TALLNESS) / 2 + 0.55 * this.small : this.middle.y;
    return { x: x - lift, y: y - lift, width, turn: 0 };
  }

  faceUp() {
    const stock = this.stock();
    return { ...stock, x: stock.x + 0.8 * stock.width, turn: 90 };
  }

  /** The tricks of our side, or of theirs. */
  pile(isOurs) {
    const width = 0.75 * this.small;
    const x = this.width - (this.isTall ? 0.95 * width : 0.2 * this.width);
    const gap = this.isTall ? 0.62 * width : 0.75 * width;
    const y = this.isTall
      ? 0.85 * this.small + gap * (isOurs ? 2 : 0) + 12
      : this.middle.y + (isOurs ? gap : -gap);
    return { x, y, width, turn: 90 };
  }

  /** Where another seat's name goes, which of its own points lies there, in percent, and its room. */
  plate(place) {
    const { width, middle, played, small } = this;
    if (place === 2 && (this.isTall || this.isLow)) {
      return { x: width / 2, y: 4, anchor: [50, 0], width: this.isLow ? 0.4 * width : 0.8 * width };
    }
    if (place === 2) return { x: width / 2 + 1.95 * small, y: 6, anchor: [0, 0], width: 0.3 * width };
    // A name grows away from the stock and the trick.
    const [x, across] = place === 1 ? [width - 4, 100] : [4, 0];
    if (this.isTall)
      return { x, y: middle.y + 0.9 * played, anchor: [across, 0], width: width / 2 - 0.62 * played };
    if (this.isLow) return { x, y: 4, anchor: [across, 0], width: 0.28 * width };
    return { x, y: middle.y - 1.4 * small, anchor: [across, 100], width: 0.25 * width };
  }

  get controls() {
    return this.isLow
      ? { x: this.width, y: this.height, anchor: [0, 100], width: COLUMN }
      : { x: this.width / 2, y: this.handTop - 20, anchor: [50, 100], width: this.width - 8 };
  }
}
