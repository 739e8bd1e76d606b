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

/** What one seat has seen of a hand, up to a turn of its own. */
export interface Position {
	readonly rules: Rules;
	readonly seat: number;
	readonly history: readonly Event[];
}

/** A position that an app builds event by event. It is plain data, so JSON stores it. */
export class Observer implements Position {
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

export interface ChooseOptions {
	/** In place of the file's: 0 plays the best action, and more plays worse. */
	temperature?: number;
	/** Gives numbers from 0 up to, but without, 1. By default `Math.random`. */
	random?: () => number;
}

export interface Policy {
	readonly metadata: Readonly<Metadata>;
	/** One of the `legal` actions. */
	choose(position: Position, legal: readonly Action[], options?: ChooseOptions): Action;
	/** For those of the `legal` actions that it may take, at the file's temperature. */
	logits(position: Position, legal: readonly Action[]): Record<Action, number>;
	/** The network's estimate, from 0 to 1, that this seat's side wins the hand. */
	winChance(position: Position): number;
}

/** Bad input. The message names the cause and the fix. */
export class GuinoteError extends Error {}

/** Reads a `.safetensors` file from `guinote export`. */
export function loadPolicy(bytes: ArrayBuffer | Uint8Array): Policy;

/** The 1,008 values of observation 1, for a network that runs elsewhere, such as an ONNX model. */
export function encode(position: Position, legal?: readonly Action[]): Int8Array;
