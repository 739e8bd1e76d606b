/** @import * as Api from "./index.d.ts" */

export class GuinoteError extends Error {
	name = "GuinoteError";
}

const need = (condition, message) => {
	if (!condition) throw new GuinoteError(message);
};
// Babel's loose mode breaks the spread of anything but an array, so nothing else is spread.
const range = (size) => Array.from(Array(size).keys());
const total = (values) => values.reduce((sum, each) => sum + each, 0);
const brief = (value) => String(JSON.stringify(value)).slice(0, 60);

// The cards. A card is the number of the action that plays it.

const [NONE, RANKS, HAND_SIZE, TO_WIN, LAST_TRICK] = [-1, 12, 6, 101, 10];
const [SING, EXCHANGE, DECLARE, ASK, PASS] = [48, 52, 53, 54, 55];
const [SUITS, CARDS] = [["O", "C", "E", "B"], range(SING)];
const STRENGTHS = [11, 0, 10, 1, 2, 3, 4, 5, 6, 8, 7, 9];
const POINTS = [11, 0, 10, 0, 0, 0, 0, 0, 0, 3, 2, 4];
const DECKS = [36, 40, 48];
const NUMBERS_LEFT_OUT = { 36: [2, 8, 9], 40: [8, 9], 48: [] };

const suitOf = (card) => Math.floor(card / RANKS);
const pointsOf = (card) => POINTS[card % RANKS];
const deckOf = (size) => CARDS.filter((card) => !NUMBERS_LEFT_OUT[size].includes((card % RANKS) + 1));
const canteOf = (suit) => [RANKS * suit + 9, RANKS * suit + 11];
const outranks = (card, other) => suitOf(card) === suitOf(other) && STRENGTHS[card % RANKS] > STRENGTHS[other % RANKS];

const ACTIONS = [
	...CARDS.map((card) => (card % RANKS) + 1 + SUITS[suitOf(card)]),
	...SUITS.map((suit) => `sing ${suit}`),
	...["exchange", "declare", "ask", "pass"],
];

// What a seat knows, from its history.

const HOUSE_RULES = ["auto_declare", "auto_announce", "open_cantes", "many_cantes", "exchange_any"];
const [PLAYING, BEFORE_LAST_DRAW, PARTNER_ANNOUNCES, ASKING, OVER] = range(5);
const KINDS_BY_PHASE = [
	["play", "sing", "exchange", "declare"],
	["exchange", "pass"],
	["sing", "exchange", "declare", "pass"],
	["ask", "pass"],
	[],
];

const KINDS = ["deal", "draw", "trick", ...KINDS_BY_PHASE.flat()];

function blaming(what, value, job) {
	try {
		job();
	} catch (error) {
		throw new GuinoteError(`${what}, ${brief(value)}, is impossible: ${error.message}`);
	}
}

function checkedRules(rules) {
	need(rules, "a position needs `rules`, like { players: 2 }");
	const { players = 4, deck = 40, garras, cotos, ...flags } = rules;
	need([2, 4].includes(players), `players must be 2 or 4, not ${brief(players)}`);
	need(DECKS.includes(deck), `deck must be 36, 40 or 48, not ${brief(deck)}`);
	for (const [name, value] of Object.entries(flags)) {
		need(!value || HOUSE_RULES.includes(name), `there is no rule ${name}: choose from ${HOUSE_RULES}`);
		need(!value || value === true, `${name} must be true or false, not ${brief(value)}`);
	}
	return { ...flags, players, deck };
}

class Deal {
	holders = new Map(); // from card to seat
	played = new Map(); // likewise
	shown = new Set();
	ruledOut = range(4).map(() => new Set());
	trick = [];
	singers = new Set();
	sung = new Set();
	myHidden20s = new Set();
	hidden20s = [0, 0, 0, 0];
	cantes = [0, 0];

	constructor(faceUp, stock, leader, trump = suitOf(faceUp)) {
		this.faceUp = faceUp;
		this.trump = trump;
		this.stock = stock;
		this.leader = leader;
	}

	get bestCard() {
		return this.trick.reduce((best, card) => (this.beats(card, best) ? card : best), this.trick[0] ?? NONE);
	}

	beats(card, other) {
		return outranks(card, other) || (suitOf(card) === this.trump && suitOf(other) !== this.trump);
	}

	isUnseen(card) {
		return !this.holders.has(card) && !this.played.has(card) && card !== this.faceUp;
	}

	show(seat, card) {
		this.holders.set(card, seat);
		this.shown.add(card);
	}

	showCante(seat, suit) {
		this.sung.add(suit);
		for (const card of canteOf(suit)) this.show(seat, card);
	}

	takeFaceUp(seat, replacement) {
		this.show(seat, this.faceUp);
		this.faceUp = replacement;
	}

	/** The cards that the arrastre would make this seat play rather than `card`. */
	dutiesBefore(seat, card) {
		if (this.stock || !this.trick.length) return [];
		const best = this.bestCard;
		const mustBeat = this.played.get(best) !== (seat ^ 2);
		const duty = (each) => 2 * +(suitOf(each) === suitOf(this.trick[0])) + +(mustBeat && this.beats(each, best));
		return CARDS.filter((each) => duty(each) > duty(card));
	}
}

/** Replays a seat's events, and refuses impossible ones. */
class Knowledge {
	deal = new Deal();
	deals = 0;
	points = [0, 0];
	phase = PLAYING;
	mover = NONE;
	due = [["deal", NONE]]; // the events that must come next

	constructor(position) {
		this.rules = checkedRules(position?.rules);
		const { seat, history } = position;
		this.players = this.rules.players;
		this.seats = range(this.players);
		need(this.seats.includes(seat), `seat must be one of ${this.seats}, not ${brief(seat)}`);
		need(Array.isArray(history), "history must be a list of events");
		this.seat = seat;
		this.deck = deckOf(this.rules.deck);
		for (const [at, event] of history.entries()) blaming(`event ${at}`, event, () => this.see(event));
	}

	see(event) {
		need(Array.isArray(event) && !(event[2] && event[3]), "an event is [kind, seat, detail]");
		const [kind, seat, card, suit] = event;
		const name = card ?? suit;
		const hasCard = ["deal", "draw", "play", "exchange"].includes(kind);
		need(KINDS.includes(kind) && this.seats.includes(seat), "there is no such kind or seat");
		const detail = (hasCard ? ACTIONS : SUITS).indexOf(name);
		need(hasCard ? this.deck.includes(detail) : !name || detail !== NONE, "there is no such card or suit");
		this.passUntil(() => seat === this.mover && this.allows(kind));
		if (this.due.length) this.follow(kind, seat, detail);
		else this.act(kind, seat, detail);
	}

	/** Go on to the seat's turn, and number its actions. */
	takeTurn(legal) {
		const actions = legal.map((name) => ACTIONS.indexOf(name));
		need(!actions.includes(NONE), `${brief(legal[actions.indexOf(NONE)])} is no action, like "1C" or "sing C"`);
		const kinds = actions.map((action, at) => (action < SING ? "play" : legal[at].split(" ")[0]));
		const fits = () => kinds.every((kind) => this.allows(kind));
		this.passUntil(() => this.mover === this.seat && !this.rules.auto_announce && fits());
		need(!this.due.length && this.mover === this.seat, `it is not this seat's turn for that: ${this.awaited()}`);
		const unseen = this.deck.filter((card) => this.deal.isUnseen(card));
		const lost = unseen.find((card) => !this.seats.some((seat) => this.mayHold(seat, card)));
		need(lost === undefined, `the history is impossible: by the arrastre, nobody holds ${ACTIONS[lost]}`);
		for (const [at, action] of actions.entries()) {
			const detail = action < SING ? action : action < EXCHANGE ? action - SING : this.deal.faceUp;
			blaming("the legal action", legal[at], () => this.check(kinds[at], detail));
		}
		return range(ACTIONS.length).filter((action) => actions.includes(action));
	}

	awaited() {
		if (!this.due.length) return this.phase === OVER ? "the hand is over" : `seat ${this.mover} is to move`;
		const [kind, seat] = this.due[0];
		return `a "${kind}" event${seat === NONE ? "" : ` of seat ${seat}`} comes next`;
	}

	allows(kind) {
		return KINDS_BY_PHASE[this.phase].includes(kind);
	}

	mayHold(seat, card) {
		const { deal } = this;
		if (!deal.isUnseen(card)) return deal.holders.get(card) === seat;
		return seat !== this.seat && !deal.ruledOut[seat].has(card);
	}

	follow(kind, seat, card) {
		const [dueKind, dueSeat] = this.due[0];
		need(kind === dueKind && [NONE, seat].includes(dueSeat), this.awaited());
		this.due.shift();
		if (kind === "deal") {
			this.deal = new Deal(card, this.deck.length - HAND_SIZE * this.players, seat);
			this.deals++;
			this.due = range(HAND_SIZE).map(() => ["draw", this.seat]);
			this.giveTurn(PLAYING, seat);
		} else if (kind === "trick") {
			this.closeTrick(seat);
		} else if (!this.deal.stock && !this.due.length) {
			need(card === this.deal.faceUp, "the last card drawn is the face-up one");
			this.deal.takeFaceUp(seat, NONE);
		} else {
			need(this.deal.isUnseen(card), "that card has been seen already");
			this.deal.holders.set(card, seat);
		}
	}

	check(kind, detail) {
		const { deal, rules, mover } = this;
		const mayHold = (card) => this.deck.includes(card) && this.mayHold(mover, card);
		need(this.allows(kind), "this turn is not for that");
		if (kind === "ask" || kind === "pass") return need(!rules.auto_announce, "auto_announce is on");
		if (kind === "play") {
			need(mayHold(detail), "that seat does not hold that card");
			const isBound = deal.dutiesBefore(mover, detail).some((card) => deal.holders.get(card) === mover);
			return need(!isBound, "the arrastre asks for another card");
		}
		need(deal.played.size && !deal.trick.length, "that needs a trick just won");
		if (kind === "declare") return need(this.deals > 1 && !rules.auto_declare, "nobody declares here");
		if (kind === "exchange") {
			const isPossible = this.isExchangeable() && mayHold(this.exchangeCard());
			return need(isPossible && detail === deal.faceUp, "there is no such exchange");
		}
		need(rules.many_cantes || !deal.singers.has(mover), "a trick allows one cante");
		const isSingable = (suit) => !deal.sung.has(suit) && !deal.myHidden20s.has(suit) && canteOf(suit).every(mayHold);
		const heard = (suit) => (mover !== this.seat && this.isHidden(suit) ? NONE : suit);
		need(range(4).filter(isSingable).map(heard).includes(detail), "this seat can hear no such cante");
	}

	act(kind, seat, detail) {
		need(seat === this.mover, this.awaited());
		this.check(kind, detail);
		if (kind === "declare") this.giveTurn(OVER);
		else this[kind](seat, detail);
	}

	giveTurn(phase, mover = NONE) {
		this.phase = phase;
		this.mover = mover;
	}

	score(seat, points) {
		this.points[seat % 2] += points;
		if (this.rules.auto_declare && this.deals > 1 && this.points[seat % 2] >= TO_WIN) this.giveTurn(OVER);
	}

	play(seat, card) {
		const { deal } = this;
		for (const lacking of deal.dutiesBefore(seat, card)) deal.ruledOut[seat].add(lacking);
		deal.holders.delete(card);
		deal.played.set(card, seat);
		deal.trick.push(card);
		this.mover = (seat + 1) % this.players;
		if (this.mover === deal.leader) this.due = [["trick", deal.played.get(deal.bestCard)]];
	}

	closeTrick(winner) {
		const { deal } = this;
		const wasLast = deal.played.size === this.deck.length;
		this.score(winner, total(deal.trick.map(pointsOf)) + (wasLast ? LAST_TRICK : 0));
		[deal.trick, deal.singers, deal.leader] = [[], new Set(), winner];
		if (wasLast || this.phase === OVER) {
			this.giveTurn(OVER);
			if (Math.max(...this.points) < TO_WIN) this.due = [["deal", (winner + 1) % this.players]];
		} else if (deal.stock === this.players && this.isExchangeable()) {
			this.giveTurn(BEFORE_LAST_DRAW, this.players === 4 ? winner ^ 2 : winner);
		} else {
			this.drawAndAnnounce();
		}
	}

	drawAndAnnounce() {
		const { deal, players } = this;
		if (deal.stock) {
			deal.stock -= players;
			const last = (deal.leader + players - 1) % players;
			if (deal.stock || last !== this.seat) this.due.push(["draw", this.seat]);
			if (!deal.stock) this.due.push(["draw", last]);
		}
		this.announce(players === 4 ? deal.leader ^ 2 : deal.leader);
	}

	announce(seat) {
		this.giveTurn(seat === this.deal.leader ? PLAYING : PARTNER_ANNOUNCES, seat);
	}

	exchangeCard() {
		return RANKS * this.deal.trump + (this.deck.length === 48 ? 8 : 6);
	}

	isExchangeable() {
		const { stock, faceUp } = this.deal;
		return stock && faceUp !== this.exchangeCard() && (this.rules.exchange_any || pointsOf(faceUp));
	}

	exchange(seat) {
		this.deal.holders.delete(this.exchangeCard());
		this.deal.takeFaceUp(seat, this.exchangeCard());
		if (this.phase === BEFORE_LAST_DRAW) this.drawAndAnnounce();
	}

	isHidden(suit) {
		return suit !== this.deal.trump && !this.deal.stock && !this.rules.open_cantes;
	}

	sing(seat, suit) {
		const { deal } = this;
		deal.singers.add(seat);
		this.lastCante = suit;
		if (this.isHidden(suit)) {
			deal.hidden20s[seat]++;
			if (seat === this.seat) deal.myHidden20s.add(suit);
			if (this.players === 4) this.giveTurn(ASKING, seat ^ 2);
		} else {
			deal.showCante(seat, suit);
		}
		const points = suit === deal.trump ? 40 : 20;
		deal.cantes[seat % 2] += points;
		this.score(seat, points);
	}

	ask(seat, suit) {
		const [deal, singer] = [this.deal, seat ^ 2];
		const isHeld = canteOf(suit).every((card) => this.mayHold(singer, card));
		const isNew = suit !== NONE && this.isHidden(suit) && !deal.sung.has(suit);
		need(isHeld && isNew && [NONE, suit].includes(this.lastCante), "that is not the suit of the 20");
		deal.hidden20s[singer]--;
		deal.myHidden20s.delete(suit);
		deal.showCante(singer, suit);
		this.announce(singer);
	}

	pass() {
		if (this.phase === ASKING) this.announce(this.mover ^ 2);
		else if (this.phase === PARTNER_ANNOUNCES) this.announce(this.deal.leader);
		else if (this.mover !== this.deal.leader) this.mover = this.deal.leader;
		else this.drawAndAnnounce();
	}

	/** A history may leave its passes out. */
	passUntil(isThere) {
		while (!this.due.length && this.allows("pass") && !isThere()) this.pass();
	}
}

/** @implements {Api.Observer} */
export class Observer {
	constructor(rules, seat, history = []) {
		new Knowledge({ rules, seat, history });
		this.rules = { ...rules };
		this.seat = seat;
		this.history = [...history];
	}

	add(kind, seat, detail = null) {
		const known = new Knowledge(this);
		const isOthers = seat !== this.seat && known.seats.includes(seat);
		const faceUp = ACTIONS[known.deal.faceUp];
		if (kind === "draw" && isOthers && detail !== faceUp) return this;
		const isUnheard = kind === "sing" && isOthers && SUITS.includes(detail) && known.isHidden(SUITS.indexOf(detail));
		const suit = isUnheard ? null : detail;
		const card = kind === "exchange" ? (detail ?? faceUp) : detail;
		const event = kind === "sing" || kind === "ask" ? [kind, seat, null, suit] : [kind, seat, card, null];
		blaming("the event", event, () => known.see(event));
		this.history.push(event);
		return this;
	}
}

// What a seat knows, from a position without a history: docs/positions.md. Its seat is 0.

const REQUIRED = ["players", "deck", "trump", "face_up", "hand", "trick", "played", "points", "legal"];
const OPTIONAL = ["cantes", "played_by", "shown", "ruled_out", "vuelta", "leader", "singers", "house_rules"];
const [DEAL_POINTS, MOST_POINTS] = [130, 330];

function checkKeys(value, keys, what) {
	need(typeof value === "object" && value && !Array.isArray(value), `${what} must be an object, not ${brief(value)}`);
	const unknown = Object.keys(value).find((key) => !keys.includes(key));
	need(unknown === undefined, `${brief(unknown)} is unknown in ${what}: choose from ${keys.join(", ")}`);
}

function oneOf(key, value, choices) {
	need(choices.includes(value), `${key}: ${brief(value)} is not one of ${choices.join(", ")}`);
	return value;
}

function listOf(key, values, read, size = values?.length) {
	need(Array.isArray(values), `${key}: ${brief(values)} is no list`);
	need(values.length === size, `${key}: it must have ${size} values, not ${values.length}`);
	return Array.from(values, (value) => read(key, value));
}

/** The keys' values, with cards, suits and actions as numbers. */
function parsed(position) {
	checkKeys(position, [...REQUIRED, ...OPTIONAL], "a position");
	for (const key of REQUIRED) need(position[key] !== undefined, `${key}: this key is required`);
	const [players, deck] = [oneOf("players", position.players, [2, 4]), oneOf("deck", position.deck, DECKS)];
	const cards = deckOf(deck);
	const card = (key, name) => {
		need(cards.includes(ACTIONS.indexOf(name)), `${key}: the ${deck}-card deck has no ${brief(name)}`);
		return ACTIONS.indexOf(name);
	};
	const action = (key, name) => {
		need(ACTIONS.includes(name), `${key}: ${brief(name)} is no action, like "1C" or "sing C"`);
		return ACTIONS.indexOf(name);
	};
	const score = (key, value) => {
		const isScore = Number.isInteger(value) && value >= 0 && value <= MOST_POINTS;
		need(isScore, `${key}: ${brief(value)} is no whole number from 0 to ${MOST_POINTS}`);
		return value;
	};
	const place = (key, value) => oneOf(key, value, range(players));
	const suit = (key, name) => SUITS.indexOf(oneOf(key, name, SUITS));
	const flag = (key, value) => oneOf(key, value, [true, false]);
	const cante = (key, value) => {
		checkKeys(value, ["place", "suit", "hidden"], "each of cantes");
		const [seat, named] = [place(key, value.place), value.suit ?? null];
		const isHidden = flag(key, value.hidden ?? false) || named === null;
		return { seat, suit: named === null ? NONE : suit(key, named), isHidden };
	};
	const optional = (key, read) => ((position[key] ?? null) === null ? null : read(key, position[key]));
	const list = (read, size) => (key, values) => listOf(key, values, read, size);
	const byPlace = (key) => optional(key, list(list(card), players)) ?? [];
	const houseRule = (key, name) => [oneOf(key, name, HOUSE_RULES), true];
	return {
		rules: { players, deck, ...Object.fromEntries(optional("house_rules", list(houseRule)) ?? []) },
		trump: suit("trump", position.trump),
		faceUp: optional("face_up", card) ?? NONE,
		hand: listOf("hand", position.hand, card),
		trick: listOf("trick", position.trick, card),
		played: listOf("played", position.played, card),
		points: listOf("points", position.points, score, 2),
		legal: listOf("legal", position.legal, action),
		cantes: optional("cantes", list(cante)) ?? [],
		playedBy: byPlace("played_by"),
		shown: byPlace("shown"),
		ruledOut: byPlace("ruled_out"),
		vuelta: optional("vuelta", flag),
		leader: optional("leader", place),
		singers: optional("singers", list(place)) ?? [],
	};
}

/** Has the fields of `Knowledge` that the observation reads, and refuses an impossible position. */
class Snapshot {
	seat = 0;
	mover = 0;

	constructor(position) {
		const given = parsed(position);
		const { rules, trump, faceUp, hand, trick, played, points, legal } = given;
		this.checkCards(given);
		const [{ players }, plays] = [rules, legal.some((action) => action < SING)];
		need(played.length % players === 0, `played: ${played.length} cards are not whole tricks of ${players}`);
		need(trick.length < players, `trick: it holds at most ${players - 1} before my card`);
		const [tricks, held] = [played.length / players, Math.min(HAND_SIZE, (rules.deck - played.length) / players)];
		const toDraw = +(faceUp !== NONE && tricks > 0 && !trick.length && !plays && hand.length === HAND_SIZE - 1);
		need(hand.length + toDraw === held, `hand: after ${tricks} tricks it holds ${held} cards, not ${hand.length}`);
		const stock = Math.max(0, rules.deck - played.length + players * (toDraw - HAND_SIZE));
		const left = `${stock} cards are left to draw`;
		need(!stock === (faceUp === NONE), `face_up: it is null exactly when the stock is empty, and ${left}`);
		const worth = total(played.map(pointsOf));
		need(total(points) >= worth, `points: the played cards alone are worth ${worth}`);
		const leader = trick.length ? players - trick.length : (given.leader ?? (plays ? 0 : players - 2));
		need([null, leader].includes(given.leader), `leader: by the cards in trick, place ${leader} led`);

		this.rules = rules;
		this.deck = deckOf(rules.deck);
		this.points = points;
		this.actions = range(ACTIONS.length).filter((action) => legal.includes(action));
		this.deals = 1 + +(given.vuelta ?? total(points) - worth >= DEAL_POINTS);
		this.phase = plays ? PLAYING : legal.includes(ASK) ? ASKING : toDraw ? BEFORE_LAST_DRAW : PARTNER_ANNOUNCES;
		this.deal = new Deal(faceUp, stock, leader, trump);
		this.deal.trick = trick;
		this.deal.singers = new Set(given.singers);
		for (const card of hand) this.deal.holders.set(card, 0);
		for (const [turn, card] of trick.entries()) this.deal.played.set(card, leader + turn);
		if (!given.cantes.length && total(points) > worth && plays && tricks && !trick.length) {
			// A pair that I may not sing when I have won a trick was sung before.
			const isSung = (suit) => canteOf(suit).every((card) => hand.includes(card)) && !legal.includes(SING + suit);
			for (const suit of range(4).filter(isSung)) given.cantes.push({ seat: 0, suit, isHidden: false });
		}
		this.countCantes(given);
		this.placeCards(given);
	}

	checkCards({ trump, faceUp, hand, trick, played, legal }) {
		const found = {};
		for (const [key, cards] of Object.entries({ hand, trick, played, face_up: [faceUp] })) {
			for (const card of cards) {
				need(!found[card], `${key}: ${ACTIONS[card]} is named twice, also in ${found[card]}`);
				found[card] = key;
			}
		}
		need(faceUp === NONE || suitOf(faceUp) === trump, `face_up: ${ACTIONS[faceUp]} is not of the trump's suit`);
		need(legal.length, "legal: it must name an action");
		for (const card of legal) need(card >= SING || hand.includes(card), `legal: ${ACTIONS[card]} is not in hand`);
	}

	countCantes({ cantes, trump }) {
		const { deal } = this;
		const suits = cantes.map(({ suit }) => suit).filter((suit) => suit !== NONE);
		need(new Set(suits).size === suits.length, "cantes: a suit is sung only once in a deal");
		const twenties = cantes.filter(({ suit }) => suit !== trump).length;
		for (const { seat, suit, isHidden } of cantes) {
			need(seat || suit !== NONE, "cantes: mine need their suit");
			need(twenties < 4 && !(isHidden && suit === trump), "cantes: there are three 20s, and the 40 is never hidden");
			deal.cantes[seat % 2] += suit === trump ? 40 : 20;
			deal.hidden20s[seat] += +isHidden;
			if (!isHidden) deal.sung.add(suit);
			else if (!seat) deal.myHidden20s.add(suit);
		}
	}

	placeCards({ rules, hand, trick, played, cantes, playedBy, shown, ruledOut }) {
		const { deal } = this;
		const isGone = (card) => played.includes(card) || trick.includes(card);
		const holderOf = (card) => deal.holders.get(card) ?? deal.played.get(card);
		const claim = (key, seat, card, isShown = true) => {
			const isFree = seat ? card !== deal.faceUp : played.includes(card);
			const isHis = holderOf(card) === undefined ? isFree : holderOf(card) === seat;
			need(key !== "played_by" || isGone(card), `${key}: ${ACTIONS[card]} is not in played`);
			need(isHis, `${key}: place ${seat} cannot have held ${ACTIONS[card]}, by the other keys`);
			if (isGone(card)) deal.played.set(card, seat);
			else if (isShown) deal.show(seat, card);
			const his = CARDS.filter((each) => holderOf(each) === seat);
			const spent = his.filter((each) => played.includes(each)).length;
			const fits = spent <= played.length / rules.players && his.length - spent <= hand.length;
			need(fits, `${key}: place ${seat} cannot have had so many cards`);
		};
		for (const [key, lists] of Object.entries({ played_by: playedBy, shown })) {
			for (const [seat, cards] of lists.entries()) for (const card of cards) claim(key, seat, card);
		}
		for (const { seat, suit, isHidden } of cantes) {
			if (!isHidden || !seat) for (const card of canteOf(suit)) claim("cantes", seat, card, !isHidden);
		}
		for (const [seat, cards] of ruledOut.entries()) {
			const held = cards.find((card) => deal.holders.get(card) === seat);
			need(held === undefined, `ruled_out: place ${seat} holds ${ACTIONS[held]}`);
			deal.ruledOut[seat] = new Set(cards);
		}
		// The network expects even shares.
		const unplaced = CARDS.filter((card) => played.includes(card) && !deal.played.has(card));
		for (const [turn, card] of unplaced.entries()) deal.played.set(card, turn % rules.players);
	}
}

// The observation: docs/observation.md.

function marked(size, places) {
	const values = new Int8Array(size);
	for (const place of places) values[place] = 1;
	return values;
}
const counted = (size, count) => new Int8Array(size).fill(1, 0, count);
const oneHot = (size, value) => marked(size, [Math.min(value, size - 1)]);

function observe(known) {
	const { deal, rules, seat: me } = known;
	const seats = range(4).map((place) => (place < rules.players ? (me + place) % rules.players : place));
	const [unplayed, best] = [known.deck.filter((card) => !deal.played.has(card)), deal.bestCard];
	const where = (test) => marked(48, unplayed.filter(test));
	const placeOf = (seat) => oneHot(4, seats.indexOf(seat));
	const byPlace = (field) => joined(seats.map(field));
	const score = (name, side) => ({
		[`${name}_tens`]: counted(33, known.points[side] / 10),
		[`${name}_units`]: counted(9, known.points[side] % 10),
		[`${name}_cantes`]: counted(6, deal.cantes[side] / 20),
	});
	return {
		hand: where((card) => deal.holders.get(card) === me),
		unseen: where((card) => deal.isUnseen(card)),
		face_up: oneHot(48, deal.faceUp),
		trick: marked(48, deal.trick),
		winning: where((card) => best !== NONE && deal.beats(card, best)),
		played: byPlace((seat) => CARDS.map((card) => +(deal.played.get(card) === seat))),
		shown: byPlace((seat) => where((card) => deal.holders.get(card) === seat && deal.shown.has(card))),
		ruled_out: byPlace((seat) => where((card) => deal.ruledOut[seat].has(card))),
		...score("our", me % 2),
		...score("their", 1 - (me % 2)),
		stock: counted(36, deal.stock),
		mover: placeOf(known.mover),
		leader: placeOf(deal.leader),
		best_seat: placeOf(deal.played.get(best)),
		trump: oneHot(4, deal.trump),
		suit_led: marked(4, deal.trick.slice(0, 1).map(suitOf)),
		sung: marked(4, deal.sung),
		my_hidden_20s: marked(4, deal.myHidden20s),
		hidden_20s: byPlace((seat) => counted(3, deal.hidden20s[seat])),
		singers: seats.map((seat) => +deal.singers.has(seat)),
		phase: oneHot(5, known.phase),
		arrastre: [+!deal.stock],
		vuelta: [known.deals - 1],
		four_players: [+(rules.players === 4)],
		deck: oneHot(3, DECKS.indexOf(rules.deck)),
		rules: HOUSE_RULES.map((name) => +!!rules[name]),
	};
}

function joined(parts) {
	const values = new Int8Array(total(parts.map((part) => part.length)));
	let end = 0;
	for (const part of parts) {
		values.set(part, end);
		end += part.length;
	}
	return values;
}

/** By two keys of three, so that one which is missing or stray is blamed by name. */
const hasHistory = (position) => [position?.rules, position?.history, !position?.trump].filter(Boolean).length > 1;

function turnOf(position, legal) {
	if (!hasHistory(position)) {
		const known = new Snapshot(legal === undefined ? position : { ...position, legal });
		return { known, actions: known.actions, seen: observe(known) };
	}
	const known = new Knowledge(position);
	if (legal !== undefined) need(Array.isArray(legal) && legal.length, 'legal must be a list like ["1C", "sing C"]');
	const actions = known.takeTurn(legal ?? []);
	return { known, actions, seen: observe(known) };
}

/** @type {typeof Api.encode} */
export const encode = (position, legal) => joined(Object.values(turnOf(position, legal).seen));

// The network: docs/policy-format.md.

const [V1, V2] = ["suit-residual-v1", "suit-residual-v2"];

function inputsOf(seen, { players, architecture }) {
	const others = range(players).slice(1);
	const planes = [seen.hand, seen.unseen, seen.face_up, seen.trick, seen.winning];
	for (const field of [seen.played, seen.shown, seen.ruled_out].slice(0, players === 2 ? 2 : 3)) {
		planes.push(...others.map((place) => field.slice(48 * place)));
	}
	const facts = architecture === V1 ? { suits: [[], [], [], []], table: [] } : factsOf(seen, players);
	const suits = range(4).map((suit) => [
		facts.suits[suit],
		...planes.map((plane) => plane.slice(RANKS * suit, RANKS * (suit + 1))),
		[seen.suit_led[suit], seen.sung[suit], seen.my_hidden_20s[suit]],
	]);
	const table = [
		...[seen.our_tens.slice(0, 12), seen.their_tens.slice(0, 12), seen.our_units, seen.their_units],
		seen.stock.filter((_, at) => at % players === players - 1),
		...[seen.leader.slice(0, players), seen.best_seat.slice(1, players)],
		range(players).map((place) => seen.hidden_20s[3 * place]),
		...[seen.phase.slice(0, 4), seen.arrastre, seen.vuelta, seen.deck, facts.table],
	];
	return { suits: suits.map(joined), table: joined(table) };
}

function factsOf(seen, players) {
	const cardsIn = (field, place = 0) => CARDS.filter((card) => field[48 * place + card]);
	const inSuit = (cards, suit) => cards.filter((card) => suitOf(card) === suit);
	const [hand, unseen, trick] = [seen.hand, seen.unseen, seen.trick].map((field) => cardsIn(field));
	const [trump, places] = [seen.trump.indexOf(1), [1, 2, 3]];
	const out = [...unseen, ...cardsIn(seen.face_up), ...places.flatMap((place) => cardsIn(seen.shown, place))];
	const higherOut = (card) => out.filter((each) => outranks(each, card)).length;
	const possible = range(4).map((place) => [
		...unseen.filter((card) => !seen.ruled_out[48 * place + card]),
		...cardsIn(seen.shown, place),
	]);
	const mayRuff = (cards, suit) =>
		suit !== trump && inSuit(cards, trump).length > 0 && !(seen.arrastre[0] && inSuit(cards, suit).length);
	const rivals = possible.filter((_, place) => place % 2 && place < players - trick.length);
	const isSafe = (card) =>
		(!trick.length || seen.winning[card] > 0) &&
		!rivals.some((cards) => mayRuff(cards, suitOf(card)) || cards.some((each) => outranks(each, card)));

	const suits = range(4).map((suit) => {
		const [cards, mine, theirs] = [inSuit(CARDS, suit), inSuit(hand, suit).length, inSuit(out, suit).length];
		const digit = (card) => 2 * seen.hand[card] + +out.includes(card);
		const pattern = cards.filter(pointsOf).reduce((sum, card) => 3 * sum + digit(card), 0);
		const isLive = canteOf(suit).every(digit) && !seen.sung[suit] && !seen.my_hidden_20s[suit];
		const aboutPlace = (place) => {
			const held = inSuit(possible[place], suit);
			const flags = [mayRuff(possible[place], suit), held.some((card) => !higherOut(card)), held.some(pointsOf)];
			return place < players ? joined([oneHot(5, held.length), flags]) : new Int8Array(8);
		};
		return joined([
			cards.map((card) => seen.hand[card] && +(higherOut(card) === 0)),
			cards.map((card) => seen.hand[card] && +(higherOut(card) === 1)),
			cards.map((card) => seen.hand[card] && +isSafe(card)),
			oneHot(5, mine),
			oneHot(5, theirs),
			isLive ? oneHot(3, total(canteOf(suit).map((card) => seen.hand[card]))) : [0, 0, 0],
			oneHot(243, pattern),
			oneHot(36, 9 * Math.min(mine, 3) + Math.min(theirs, 8)),
			...places.map(aboutPlace),
		]);
	});

	const inTrick = total(trick.map(pointsOf));
	const inPlay = total([...hand, ...out].map(pointsOf)) + inTrick + LAST_TRICK;
	const table = ["our", "their"].flatMap((side) => {
		const needed = TO_WIN - 10 * total(seen[`${side}_tens`]) - total(seen[`${side}_units`]);
		return [
			...[0, 2, 4, 7, 10, 11, 14, 20, 22, 30, 40].map((limit) => +(needed - inTrick <= limit)),
			...[0, 10, 20, 30, 40].map((margin) => +(inPlay - needed >= margin)),
		];
	});
	return { suits, table: [...table, ...[2, 3, 4, 10, 11, 14, 20].map((least) => +(inTrick >= least))] };
}

const relu = (values) => values.map((value) => Math.max(value, 0));
const sum = (first, second) => first.map((value, at) => value + second[at]);

/** bias + vector · matrices[index]. It skips zeros, and takes four rows at once for speed. */
function affine(bias, vector, matrices, index = 0) {
	const out = new Float64Array(bias);
	const rows = [];
	for (let row = 0; row < vector.length; row++) if (vector[row]) rows.push(row);
	const value = (at) => (at < rows.length ? vector[rows[at]] : 0);
	const start = (at) => (index * vector.length + (rows[at] ?? 0)) * out.length;
	for (let at = 0; at < rows.length; at += 4) {
		const [a, b, c, d] = [value(at), value(at + 1), value(at + 2), value(at + 3)];
		const [i, j, k, l] = [start(at), start(at + 1), start(at + 2), start(at + 3)];
		for (let n = 0; n < out.length; n++) {
			out[n] += a * matrices[i + n] + b * matrices[j + n] + c * matrices[k + n] + d * matrices[l + n];
		}
	}
	return out;
}

/** The logits of the actions, then of winning. */
function forward(header, weights, seen) {
	const { width, blocks } = header;
	const [inputs, trump] = [inputsOf(seen, header), seen.trump.indexOf(1)];
	const bias = (name, index) => weights[name].slice(width * index, width * (index + 1));
	let rows = inputs.suits.map((input, suit) => {
		const shared = affine(bias("in_bias", +(suit !== trump)), inputs.table, weights.table_in);
		return relu(affine(shared, input, weights.suit_in));
	});
	const mixed = (block) => {
		const fromTrumps = affine(bias("mix_bias", block), rows[trump], weights.mix, 2 * block);
		const plain = rows.filter((_, suit) => suit !== trump).reduce(sum);
		return relu(affine(fromTrumps, plain, weights.mix, 2 * block + 1));
	};
	for (const block of range(blocks)) {
		const shared = affine(bias("row_bias", block), mixed(block), weights.to_rows, block);
		rows = rows.map((row) => sum(row, relu(affine(shared, row, weights.own, block))));
	}
	const bySuit = rows.map((row) => affine(weights.suit_out_bias, row, weights.suit_out));
	return [
		...CARDS.map((card) => bySuit[suitOf(card)][card % RANKS]),
		...bySuit.map((outputs) => outputs[RANKS]),
		...Array.from(affine(weights.table_out_bias, mixed(blocks), weights.table_out)),
	];
}

function tensorSizes({ architecture, players, width, blocks }) {
	const [suitFacts, tableFacts, beliefs] = architecture === V1 ? [0, 0, 0] : [352, 39, players - 1];
	const [suitOutputs, tableOutputs] = [13 + RANKS * beliefs, 5];
	return {
		suit_in: ((players === 2 ? 87 : 171) + suitFacts) * width,
		table_in: ((players === 2 ? 74 : 71) + tableFacts) * width,
		in_bias: 2 * width,
		mix: (blocks + 1) * 2 * width ** 2,
		mix_bias: (blocks + 1) * width,
		to_rows: blocks * width ** 2,
		own: blocks * width ** 2,
		row_bias: blocks * width,
		suit_out: width * suitOutputs,
		suit_out_bias: suitOutputs,
		table_out: width * tableOutputs,
		table_out_bias: tableOutputs,
	};
}

// The policy file.

/** @type {Record<string, unknown[]>} */
const SUPPORTED = { format_version: [1, 2], architecture: [V1, V2], observation_version: [1] };
const FOREIGN = "this is not a Guiñote policy file: `guinote export` makes .safetensors ones";
const DAMAGED = "this policy file is truncated or damaged: get a new copy";

/** React Native has none, and that of browsers is asynchronous. */
function sha256(bytes) {
	const primes = range(312).filter((n) => n > 1 && range(n).every((each) => each < 2 || n % each));
	const constants = Int32Array.from(primes, (prime) => (Math.cbrt(prime) % 1) * 2 ** 32);
	const hash = Int32Array.from(primes.slice(0, 8), (prime) => (Math.sqrt(prime) % 1) * 2 ** 32);
	const words = new Int32Array(64);
	const view = new DataView(joined([bytes, [0x80], new Int8Array(8 + ((-9 - bytes.length) & 63))]).buffer);
	view.setUint32(view.byteLength - 8, bytes.length / 2 ** 29);
	view.setUint32(view.byteLength - 4, bytes.length * 8);
	const turn = (word, bits) => (word >>> bits) | (word << (32 - bits));
	const spread = (x, y) => (turn(x, 7) ^ turn(x, 18) ^ (x >>> 3)) + (turn(y, 17) ^ turn(y, 19) ^ (y >>> 10));
	for (let start = 0; start < view.byteLength; start += 64) {
		let [a, b, c, d, e, f, g, h] = hash;
		for (let i = 0; i < 64; i++) {
			words[i] =
				i < 16 ? view.getInt32(start + 4 * i) : words[i - 16] + words[i - 7] + spread(words[i - 15], words[i - 2]);
			const first = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + words[i];
			const second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
			[a, b, c, d, e, f, g, h] = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
		}
		for (const [at, word] of [a, b, c, d, e, f, g, h].entries()) hash[at] += word;
	}
	return Array.from(hash, (word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

function fromFloat16(bits) {
	const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
	const size = exponent === 31 ? Infinity : exponent ? (1024 + fraction) * (1 << (exponent - 1)) : fraction;
	return (bits >> 15 ? -size : size) / 2 ** 24;
}

function readPolicy(bytes) {
	const view = new DataView(bytes.buffer);
	need(bytes[8] === "{".charCodeAt(0) && view.getUint32(0, true) <= 2 ** 20, FOREIGN);
	const start = 8 + view.getUint32(0, true);
	let tensors, header;
	try {
		tensors = JSON.parse(bytes.slice(8, start).reduce((text, byte) => text + String.fromCharCode(byte), ""));
		header = JSON.parse(tensors.__metadata__?.guinote ?? "null");
	} catch {
		throw new GuinoteError(DAMAGED);
	}
	checkHeader(header);

	const [weights, parts] = [{}, []];
	for (const [name, size] of Object.entries(tensorSizes(header)).sort()) {
		const { dtype, data_offsets: offsets } = tensors[name] ?? {};
		const [from, to, step] = [start + offsets?.[0], start + offsets?.[1], { F16: 2, F32: 4 }[dtype]];
		need(from >= start && to === from + step * size && to <= bytes.length, DAMAGED);
		const read = (at) => (step === 2 ? fromFloat16(view.getUint16(at, true)) : view.getFloat32(at, true));
		weights[name] = new Float32Array(size).map((_, index) => read(from + step * index));
		need(weights[name].every(Number.isFinite), DAMAGED);
		parts.push(bytes.subarray(from, to));
	}
	const data = joined(parts);
	need(start + data.length === bytes.length && sha256(data) === header.tensors_sha256, DAMAGED);
	return [header, weights];
}

function checkHeader(header) {
	need(header?.format === "guinote-policy", FOREIGN);
	for (const [name, values] of Object.entries(SUPPORTED)) {
		need(values.includes(header[name]), `${name} ${brief(header[name])} is unknown: upgrade guinote-opponent`);
	}
	const { players, decks, plays, temperature = 1 } = header;
	need([2, 4].includes(players) && decks?.length && ["best", "sample"].includes(plays) && temperature > 0, DAMAGED);
}

// The policy.

/** Any policy declares exactly at 101, and a beginner has more habits. */
function candidates({ deal, points, seat }, actions, isBeginner) {
	const best = deal.bestCard;
	const isLost = best !== NONE && deal.played.get(best) !== (seat ^ 2);
	const priorities = actions.map((action) => {
		if (action === DECLARE) return points[seat % 2] >= TO_WIN ? Infinity : -Infinity;
		if (!isBeginner || action === PASS) return 0;
		if (action < SING) return isLost && pointsOf(action) >= 10 && !deal.beats(action, best) ? -1 : 0;
		return { [ASK]: -1, [EXCHANGE]: 3, [SING + deal.trump]: 2 }[action] ?? 1;
	});
	return actions.filter((_, at) => priorities[at] === Math.max(...priorities));
}

/** A beginner's temperature at the levels 1 to 4, by a digest that tells the shipped networks apart. */
const LEVELS = {
	b493239b: [41, 21, 13.6, 8], // policy-v2, 2 players
	"6a36e3c0": [1000, 32, 15.6, 6.5],
};

/** @type {typeof Api.loadPolicy} */
export function loadPolicy(bytes) {
	need(bytes?.byteLength >= 0, "loadPolicy takes an ArrayBuffer or a Uint8Array");
	const [header, weights] = readPolicy(new Uint8Array(bytes));
	const { players, decks } = header;
	const levels = LEVELS[sha256(new Uint8Array(weights.table_out_bias.buffer)).slice(0, 8)];

	function styleOf(options) {
		checkKeys(options, ["level", "temperature", "random"], "the options");
		const { level, random = Math.random } = options;
		need(typeof random === "function", "random must be a function, like Math.random");
		if (level === undefined) {
			const { temperature = header.plays === "best" ? 0 : (header.temperature ?? 1) } = options;
			need(Number.isFinite(temperature) && temperature >= 0, "temperature must be a number from 0 up");
			return { temperature, isBeginner: header.beginner, random };
		}
		oneOf("level", level, [1, 2, 3, 4, 5]);
		need(levels, "only the shipped policy has levels: give this one a temperature");
		need(options.temperature === undefined, "a level sets the temperature: drop one of them");
		return { temperature: levels[level - 1] ?? 0, isBeginner: level <= levels.length, random };
	}

	function run(position, legal) {
		const { known, actions, seen } = turnOf(position, legal);
		const isFit = known.rules.players === players && decks.includes(known.rules.deck);
		need(isFit, `this policy is for ${players} players with ${decks} cards: load another`);
		return { known, actions, logits: forward(header, weights, seen) };
	}

	/** A position that holds its `legal` is followed by the options at once. */
	function decide(position, rest) {
		const [second, third] = rest;
		const isApart = hasHistory(position) || Array.isArray(second) || third !== undefined;
		const [legal, options] = isApart ? [second ?? position?.legal ?? [], third] : [undefined, second];
		const style = styleOf(options ?? {});
		const { known, actions, logits } = run(position, legal);
		return { ...style, logits, actions: candidates(known, actions, style.isBeginner) };
	}

	return {
		metadata: header,
		choose(position, ...rest) {
			const { logits, actions, temperature, random } = decide(position, rest);
			const best = actions.reduce((first, second) => (logits[second] > logits[first] ? second : first));
			if (!temperature) return ACTIONS[best];
			const odds = actions.map((action) => Math.exp((logits[action] - logits[best]) / temperature));
			const draw = random();
			need(draw >= 0 && draw < 1, "random() must give numbers from 0 up to 1");
			return ACTIONS[actions.find((_, at) => draw * total(odds) < total(odds.slice(0, at + 1))) ?? best];
		},
		logits(position, ...rest) {
			const { logits, actions, temperature } = decide(position, rest);
			return Object.fromEntries(actions.map((action) => [ACTIONS[action], logits[action] / (temperature || 1)]));
		},
		winChance: (position) => 1 / (1 + Math.exp(-run(position).logits[ACTIONS.length])),
	};
}
