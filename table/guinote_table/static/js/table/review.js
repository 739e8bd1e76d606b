// The mistakes of a hand that has ended.

import { api } from "../api.js";
import { cardRow, pip } from "../cards.js";
import { h, show, svg } from "../dom.js";
import { dialog } from "../widgets.js";
import { actionName, errorText, t } from "../words.js";

const PATIENCE_SECONDS = 300;

const percent = (chance) => (chance === undefined ? "" : `${Math.round(100 * chance)}%`);

const reviews = new Map(); // so that one which a turn has closed opens again at once

function reviewOf(code, hand) {
  const path = `tables/${code}/review?hand=${hand}`;
  const forget = (refusal) => (reviews.delete(path), Promise.reject(refusal));
  if (!reviews.has(path)) reviews.set(path, api("GET", path, undefined, PATIENCE_SECONDS).catch(forget));
  return reviews.get(path);
}

export async function showReview(code, hand) {
  const content = h(".review", h("p", t("review.working")), h("progress"));
  dialog(t("review.title"), content);
  try {
    const { decisions, mistakes } = await reviewOf(code, hand);
    show(
      content,
      h("small", t("review.graph")),
      graph(decisions),
      mistakes.length ? mistakes.map(mistake) : h("p.empty", t("review.clean")),
    );
  } catch (failure) {
    if (!failure.error) throw failure;
    show(content, h("p", errorText(failure)));
  }
}

function graph(decisions) {
  const points = decisions.map(({ chance }, at) => [
    10 + (380 * at) / Math.max(1, decisions.length - 1),
    92 - 84 * chance,
  ]);
  return svg(
    "svg",
    { class: "graph", viewBox: "0 0 400 100", role: "img", "aria-label": t("review.graph") },
    svg("path", { d: "M0 50H400" }),
    svg("polyline", { points: points.join(" ") }),
    points.map(([cx, cy], at) =>
      svg("circle", { cx, cy, r: decisions[at].mark ? 5 : 2.5, class: decisions[at].mark }),
    ),
  );
}

function reason({ kind, best, played }) {
  const shown = kind.endsWith("trick") ? percent : Math.round;
  return h("li", t(`review.reason.${kind}`, { best: shown(best), played: shown(played) }));
}

function mistake({ mark, number, vuelta, hand, trick, trump, played, best, chances, reasons }) {
  const caption = (card) =>
    h(`figcaption.${card === best ? "best" : card === played ? "played" : ""}`, percent(chances[card]));
  const option = (action) => `${actionName(action)} (${percent(chances[action])})`;
  return h(
    `section.${mark}`,
    h(
      "h3",
      pip(trump),
      `${t(vuelta ? "review.vuelta_trick" : "review.trick", { number })} · ${t(`review.${mark}`)}`,
    ),
    h("p", t("review.verdict", { played: option(played), best: option(best) })),
    reasons.length > 0 && [
      h("small", t("review.because", { best: actionName(best) })),
      h("ul", reasons.map(reason)),
    ],
    trick.length > 0 && h(".row.on-table", h("small", t("review.on_table")), cardRow(trick)),
    cardRow(hand, caption),
  );
}
