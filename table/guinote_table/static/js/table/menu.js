import { download } from "../api.js";
import { cardRow } from "../cards.js";
import { go, h } from "../dom.js";
import { helpPanels } from "../screens/help.js";
import { leave } from "../screens/saved.js";
import { settingsForm } from "../screens/settings.js";
import { attempt, dialog, toast } from "../widgets.js";
import { t, termsText } from "../words.js";
import { showReview } from "./review.js";

export function showMenu({ code, terms }, scene, isShared) {
  const isOver = scene.score.winner !== null;
  const item = (words, action) => {
    const onclick = attempt(() => (box.close(), action()));
    return h("button", { onclick }, t(words));
  };
  const box = dialog(
    t("table.menu"),
    h(
      ".stack.table-menu",
      h("small", termsText(terms, isShared)),
      item(isShared && !isOver ? "table.step_out" : "table.exit", () => go("")),
      scene.number > 0 && item("review.previous", () => void showReview(code, scene.number - 1)),
      item("home.settings", () => dialog(t("home.settings"), settingsForm())),
      item("home.help", () => dialog(t("home.help"), helpPanels())),
      (isOver || !terms.ranked) && item("saved.download", () => download(code)),
      !isOver && item("saved.leave", async () => (await leave(code)) && go("")),
    ),
  );
}

export function showLastTrick({ last_trick: trick }, nameOf) {
  if (!trick) return toast(t("table.no_trick"));
  const caption = (_, at) => {
    const [seat] = trick.cards[at];
    return h(`figcaption.${seat === trick.winner ? "best" : ""}`, h("bdi", nameOf(seat)));
  };
  const cards = cardRow(
    trick.cards.map(([, card]) => card),
    caption,
  );
  dialog(t("table.last"), [cards, h("p", t("table.won_trick", { name: nameOf(trick.winner) }))]);
}
