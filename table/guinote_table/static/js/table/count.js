// The count at the end of a deal.

import { h } from "../dom.js";
import { dialog, icon } from "../widgets.js";
import { t } from "../words.js";
import { showReview } from "./review.js";

export const saidText = ([number, kind]) =>
  t(`count.${kind}`)[Number(number !== 1)].replace("{number}", number);

export function countDialog({ count, score }, { code, seat, terms }) {
  const ours = seat % 2;
  const sides = [count.sides[ours], count.sides[1 - ours]];
  const isVuelta = count.winner === null;
  const isOver = score.winner !== null;
  const row = (name, cell = (side) => side[name]) =>
    h(
      `tr.${name}`,
      h("th", t(`count.${name}`)),
      sides.map((side) => h("td", cell(side))),
    );
  const standing = (name) => row(name, (side) => score[name][count.sides.indexOf(side)]);
  const title = isVuelta
    ? "vuelta"
    : `${isOver ? "match" : "hand"}_${count.winner === ours ? "won" : "lost"}`;
  const box = dialog(
    t(`count.${title}`),
    [
      count.is_declared && h("small", t("count.declared")),
      h(
        "table.count",
        h(
          "tr",
          h("td"),
          sideNames(terms.rules).map((name) => h("th", name)),
        ),
        sides.some((side) => side.carried) && row("carried"),
        ["cards", "cantes", "last_trick", "total"].map((name) => row(name)),
        row("said", (side) => saidText(side.said)),
        isVuelta ? row("lacks") : [!isOver && standing("garras"), standing("cotos")],
      ),
      count.awards.length > 0 &&
        h(
          "ul.awards",
          count.awards.map((name) => h("li", icon("star"), t(`achievement.${name}`)[0])),
        ),
      h(
        "footer",
        !isVuelta && h("button", { onclick: () => showReview(code) }, t("review.open")),
        h(
          "button.primary",
          { id: "go-on", autofocus: true, onclick: () => box.close("read") },
          t(isOver ? "count.finish" : "count.go_on"),
        ),
      ),
    ],
    { canClose: false },
  );
  box.classList.add("counting");
  return box;
}

export const sideNames = ({ players }) => t(players === 2 ? "table.sides_of_two" : "table.sides");
