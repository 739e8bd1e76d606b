// What this seat is asked, and the buttons that answer it.

import { pip } from "../cards.js";
import { h } from "../dom.js";
import { settings } from "../settings.js";
import { confirmed } from "../widgets.js";
import { actionName, isCard, t } from "../words.js";
import { countdown } from "./clock.js";

/** Without the running count the page must not tell whether the points are enough. */
const isDeclaringSafe = ({ has_enough }) => settings.scoreboards && has_enough === true;

/** Whether the page passes for him after a countdown. */
export const lapses = (scene) => scene.lapses && !(scene.legal.includes("declare") && isDeclaringSafe(scene));

export async function isSure(action, scene, seat) {
  if (action !== "declare" || isDeclaringSafe(scene)) return true;
  const points = settings.scoreboards && scene.points?.[seat % 2];
  const question = Number.isInteger(points) ? t("table.declare_short", { points }) : t("table.declare_blind");
  return confirmed(question, t("action.declare"));
}

export function actionButton(action, worth, style, attributes) {
  const name = actionName(action, worth);
  const label = action in worth ? [t("table.sing", { points: worth[action] }), pip(action.at(-1))] : name;
  return h(`button.${style}`, { value: action, "aria-label": name, ...attributes }, label);
}

function promptFor({ count, score, is_last_exchange, queued, reviewers }, legal, isShared) {
  if (count) return isShared && score.winner === null && (reviewers.length ? "reviewing" : "waiting");
  if (legal.includes("ask")) return "ask";
  if (legal.some(isCard)) return "your_turn";
  if (is_last_exchange && legal.includes("exchange") && !queued.includes("exchange")) return "last_exchange";
  return legal.includes("pass") && (legal.length > 1 ? "announce" : "nothing");
}

/**
 * `legal` is what may be done at once, and `latest` the server's newest scene: among people a turn
 * for announcing does not wait for the animations.
 */
export function controlsFor({ latest, legal, timed, hint, isShared }, { act, queue, nameOf }) {
  const { offers, queued, worth } = latest;
  const isWindow = isShared && !latest.count && latest.legal.includes("pass");
  const prompt = promptFor(latest, isWindow ? latest.legal : legal, isShared);
  const direct = isWindow || legal.length < 2 ? [] : legal.filter((action) => !isCard(action));
  const button = (action, style, attributes) =>
    actionButton(action, worth, `${style}.${action === hint ? "hinted" : ""}`, attributes);
  const directly = (action) => {
    const isPlain = action === "pass" || (action === "declare" && !isDeclaringSafe(latest));
    return button(action, isPlain ? "" : "primary", { onclick: () => act(action) });
  };
  const queueing = (action) =>
    button(action, "queue", {
      "aria-pressed": String(queued.includes(action)),
      title: t("table.queue"),
      onclick: () => queue(action, !queued.includes(action)),
    });
  const names = latest.reviewers?.map(nameOf).join(", ");
  const isAsked = isWindow || legal.length > 0 || latest.count;
  return [
    prompt && h("span.prompt", t(`table.${prompt}`, { names }), isAsked && countdown(timed)),
    direct.map(directly),
    !latest.count && offers.filter((action) => !direct.includes(action)).map(queueing),
  ];
}
