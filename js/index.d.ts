export type Suit = "O" | "C" | "E" | "B";
/** A number and a suit, like "1O" or "12E". */
export type Card = string;
/** A card, "sing O" and so on, "exchange", "declare", "ask" or "pass". */
export type Action = string;
export type Kind = "deal" | "draw" | "play" | "trick" | "sing" | "exchange" | "declare" | "ask" | "pass";
/** The empty card before a suit may be left out, as records do: `["sing", 1, "C"]`. */
export type Event = readonly [kind: Kind, seat: number, card?: Card | null, suit?: Suit | null];

/** By default 4 players, 40 cards and no house rule. */
export interface Rules {
	players?: 2 | 4;
	deck?: 36 | 40 | 48;
	garras?: number;
	cotos?: number;
	auto_declare?: boolean;
	auto_announce?: boolean;
	open_cantes?: boolean;
	many_cantes?: boolean;
	exchange_any?: boolean;
}

/** A place is a seat counted from mine: 0 is me, 1 plays after me, and with four players 2 is my partner. */
export type Place = number;

export interface Cante {
	readonly place: Place;
	/** "O", "C", "E" or "B". Null for a 20 whose suit I was not told. */
	readonly suit?: string | null;
	/** True for a 20 whose suit only its singer knows. */
	readonly hidden?: boolean | null;
}

/** What a seat knows at its turn. The types are wide, so that any object literal or parsed JSON fits. */
export interface PlainPosition {
	/** 2 or 4. */
	readonly players: number;
	/** 36, 40 or 48. */
	readonly deck: number;
	/** "O", "C", "E" or "B". */
	readonly trump: string;
	/** Null once it is drawn. */
	readonly face_up: Card | null;
	readonly hand: readonly Card[];
	/** In order of play. */
	readonly trick: readonly Card[];
	/** This deal's finished tricks, in any order. */
	readonly played: readonly Card[];
	/** Ours and theirs, with cantes and carried points. */
	readonly points: readonly number[];
	readonly legal: readonly Action[];
	readonly cantes?: readonly Cante[] | null;
	/** By place, as are `shown` and `ruled_out`. */
	readonly played_by?: readonly (readonly Card[])[] | null;
	readonly shown?: readonly (readonly Card[])[] | null;
	readonly ruled_out?: readonly (readonly Card[])[] | null;
	readonly vuelta?: boolean | null;
	readonly leader?: Place | null;
	/** Who has sung since the last trick. */
	readonly singers?: readonly Place[] | null;
	/** The options of `Rules` that are on. */
	readonly house_rules?: readonly string[] | null;
}

export type Position = PlainPosition | History;

/** All that one seat has seen of a hand, up to a turn of its own. */
export interface History {
	readonly rules: Rules;
	readonly seat: number;
	readonly history: readonly Event[];
}

/** A history that an app builds event by event. It is plain data, so JSON stores it. */
export class Observer implements History {
	/** `history` takes up a stored hand. */
	constructor(rules: Rules, seat: number, history?: readonly Event[]);
	readonly rules: Rules;
	readonly seat: number;
	readonly history: readonly Event[];
	/**
	 * Tell it any event of the table, with its card or suit. It keeps only what its seat can see.
	 * An impossible event throws, and changes nothing.
	 */
	add(kind: Kind, seat: number, detail?: Card | Suit | null): this;
}

/** The header of a policy file. */
export interface Metadata {
	architecture: string;
	width: number;
	blocks: number;
	players: number;
	decks: number[];
	plays: "best" | "sample";
	temperature?: number;
	beginner?: boolean;
	[field: string]: unknown;
}

/** Any other option throws. */
export interface ChooseOptions {
	/** Of the shipped policy, in place of the file's: from 1 to 5, its best play. */
	level?: number;
	/** In place of the file's: 0 plays the best action, and more plays worse. */
	temperature?: number;
	/** Gives numbers from 0 up to, but without, 1. By default `Math.random`. */
	random?: () => number;
}

export interface Policy {
	readonly metadata: Readonly<Metadata>;
	/** One of the `legal` actions. */
	choose(position: PlainPosition, options?: ChooseOptions): Action;
	choose(position: Position, legal: readonly Action[], options?: ChooseOptions): Action;
	/** For those of the `legal` actions that it may take, divided by its temperature. */
	logits(position: PlainPosition, options?: ChooseOptions): Record<Action, number>;
	logits(position: Position, legal: readonly Action[], options?: ChooseOptions): Record<Action, number>;
	/** The network's estimate, from 0 to 1, that this seat's side wins the hand. */
	winChance(position: Position): number;
}

/** Bad input. The message names the cause and the fix. */
export class GuinoteError extends Error {}

/** Reads a `.safetensors` file: one of this package's, or one from `guinote export`. */
export function loadPolicy(bytes: ArrayBuffer | Uint8Array): Policy;

/** The 1,008 values of observation 1, for a network that runs elsewhere, such as an ONNX model. */
export function encode(position: Position, legal?: readonly Action[]): Int8Array;
