// The page's texts, in the chosen language.

import { server } from "./api.js";
import { settings } from "./settings.js";

let words = {};

export async function loadWords() {
  words = await (await fetch(`words/${settings.language}.json`)).json();
  document.documentElement.lang = settings.language;
}

export function t(path, details = {}) {
  const text = path.split(".").reduce((part, key) => part?.[key], words);
  if (text === undefined) throw new Error(`no words for ${path}`);
  return typeof text === "string" ? text.replace(/{(\w+)}/g, (_, key) => details[key]) : text;
}

export const isCard = (action) => /^\d/.test(action);

export function cardName(card) {
  const number = card.slice(0, -1);
  return t("card", { rank: t("rank")[number] ?? number, suit: t(`suit.${card.at(-1)}`) });
}

export function actionName(action, worth = {}) {
  if (isCard(action)) return cardName(action);
  const [verb, suit] = action.split(" ");
  return t(`action.${verb}`, { suit: suit && t(`suit.${suit}`), points: worth[action] ?? "" });
}

export const playerName = (player) => player.name ?? t("guest", player);

export function seatName({ player, level, alias }) {
  if (player || alias) return alias ?? playerName(player);
  return level ? t("cpu", { level: t(`level.${level}`) }) : t("wait.open");
}

// A house rule that nobody has translated yet is shown as the server defines it.
export const ruleName = (name) => t("rule")[name] ?? name.replaceAll("_", " ");
export const ruleNote = (name) => t("rule_note")[name] ?? server.about.meanings[name];

/** Only a table with several people has a clock. */
export function termsText({ rules, ranked, loaded, guided, clock }, hasClock = false) {
  const house = Object.keys(rules).filter((name) => rules[name] === true);
  const marks = [
    ranked && t("setup.ranked"),
    loaded && t("saved.loaded"),
    guided && t("guide.mark"),
    hasClock && t("clock", { clock }),
  ];
  return [t("terms", rules), ...marks, ...house.map(ruleName)].filter(Boolean).join(" · ");
}

export const saidText = ([number, kind]) => t(`count.${kind}.${Number(number !== 1)}`, { number });

export const decimal = (number, digits = 1, options = {}) =>
  number.toLocaleString(document.documentElement.lang, {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    ...options,
  });

export function ratingText({ rating, change }) {
  const signed = decimal(change, Math.abs(change) < 0.1 ? 2 : 1, { signDisplay: "always" });
  return t("count.rating", { rating: decimal(rating), change: signed });
}

/** A `cause` is a library's own English, so only that page shows it. */
export function errorText({ error, details = {} }) {
  const key = error in t("error") ? error : "unknown";
  const text = t(`error.${key}`, { ...details, card: details.card && cardName(details.card) });
  return details.cause && document.documentElement.lang === "en" ? `${text} (${details.cause})` : text;
}
