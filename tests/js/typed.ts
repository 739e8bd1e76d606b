// An app that uses every export. It is only compiled, under `strict`.

import { encode, GuinoteError, loadPolicy, Observer, type Position } from "guinote-opponent";

const policy = loadPolicy(new ArrayBuffer(0));
const hand = ["1O", "4O", "10E", "12E", "7C", "2B"];
const position = { players: 2, deck: 40, trump: "C", face_up: "5C", hand, trick: [], played: [], points: [0, 0], legal: hand };
const observer = new Observer({ players: 2 }, 1).add("deal", 0, "5C");

export const actions: string[] = [
	policy.choose(position),
	policy.choose({ ...position, cantes: [{ place: 1, suit: null }] }, { level: 1 }),
	policy.choose(observer, hand, { temperature: 2, random: Math.random }),
];
export const chance = (either: Position): number => policy.winChance(either) + policy.logits(either, hand)["1O"];
export const observation: Int8Array = encode(position);
export const isOurs = (error: unknown): boolean => error instanceof GuinoteError;

// @ts-expect-error: there is no such option
policy.choose(position, { levle: 1 });
// @ts-expect-error: a history has no legal actions
policy.choose(observer);
