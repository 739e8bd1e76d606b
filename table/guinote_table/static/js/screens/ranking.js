import { api, me } from "../api.js";
import { h } from "../dom.js";
import { page, panel } from "../widgets.js";
import { decimal, playerName, t } from "../words.js";

export async function rankingScreen() {
  const players = await api("GET", "ranking");
  const { id } = await me();
  const row = (player) =>
    h(
      `tr.${player.id === id ? "mine" : ""}`,
      h("td", player.place),
      h("th", { scope: "row" }, h("bdi", playerName(player))),
      h("td", player.matches),
      h("td", decimal(player.rating)),
    );
  const table = h(
    "table.ranking",
    h(
      "tr",
      t("ranking.columns").map((name) => h("th", name)),
    ),
    players.map(row),
  );
  return page(
    t("home.ranking"),
    panel(null, players.length ? table : h("p.empty", t("ranking.none")), h("small", t("ranking.about"))),
  );
}
