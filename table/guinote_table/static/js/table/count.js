// The count at the end of a deal, and how a match has ended.

import { api } from "../api.js";
import { h } from "../dom.js";
import { attempt, dialog, icon } from "../widgets.js";
import { ratingText, saidText, t } from "../words.js";
import { nameAt, sideNames } from "./seats.js";

function titleOf({ count, score }, ours) {
  if (count.winner === null) return t("count.vuelta");
  const stake = score.winner !== null ? "match" : count.wins_coto ? "coto" : "hand";
  return t(`count.${stake}_${count.winner === ours ? "won" : "lost"}`);
}

function reasonOf({ reason, by, sides }, table) {
  const texts = t(`count.reason.${reason}`);
  const details = by === null ? {} : { name: nameAt(table, by), points: sides[by % 2]?.total };
  const path = Array.isArray(texts) ? `${reason}.${Number(by !== table.seat)}` : reason;
  return t(`count.reason.${path}`, details);
}

function figures({ count, score }, { seat, terms }) {
  const order = [seat % 2, 1 - (seat % 2)];
  const row = (name, cell = (side) => count.sides[side][name]) =>
    h(
      `tr.${name}`,
      h("th", t(`count.${name}`)),
      order.map((side) => h("td", cell(side))),
    );
  const standing = (name) => row(name, (side) => `${score[name][side]} / ${terms.rules[name]}`);
  return h(
    "table.count",
    h(
      "tr",
      h("td"),
      sideNames(terms.rules).map((name) => h("th", name)),
    ),
    count.sides.length > 0 && [
      count.sides.some((side) => side.carried) && row("carried"),
      ["cards", "cantes", "last_trick", "total"].map((name) => row(name)),
      row("said", (side) => saidText(count.sides[side].said)),
    ],
    count.winner === null ? row("lacks") : [!count.wins_coto && standing("garras"), standing("cotos")],
  );
}

export function countBox(scene, table, buttons) {
  const { awards = [], rating } = scene.count;
  const box = dialog(
    titleOf(scene, table.seat % 2),
    [
      h("p.reason", reasonOf(scene.count, table)),
      figures(scene, table),
      h(
        "ul.awards",
        rating && h("li.rating", icon("ranking"), ratingText(rating)),
        awards.map((name) => h("li", icon("star"), t(`achievement.${name}`)[0])),
      ),
      h("footer", buttons),
    ],
    { canClose: false },
  );
  box.classList.add("counting");
  return box;
}

/** Escape does as its main button. After a match its `returnValue` is the screen to go to. */
export function countDialog(scene, table, review) {
  const { count, score, number } = scene;
  const isOver = score.winner !== null;
  const hasHandEnded = count.winner !== null && count.reason !== "given_up";
  const rematch = attempt(async () => {
    box.close(`table/${(await api("POST", `tables/${table.code}/rematch`)).code}`);
  });
  const box = countBox(scene, table, [
    h("p.note.warning", { role: "status" }),
    hasHandEnded && h("button", { onclick: review }, t("review.open")),
    isOver &&
      (hasHandEnded || number > 0) &&
      h("button", { onclick: () => box.close(`replay/${table.code}`) }, t("replay.open")),
    isOver &&
      !table.terms.loaded &&
      !table.terms.guided &&
      h("button", { onclick: rematch }, t("count.rematch")),
    h(
      "button.primary",
      { id: "go-on", autofocus: true, onclick: () => box.close() },
      t(isOver ? "count.finish" : "count.go_on"),
      h("span.time-left"),
    ),
  ]);
  box.classList.toggle("final", isOver);
  return box;
}
