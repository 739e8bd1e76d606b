import { api, server } from "../api.js";
import { h } from "../dom.js";
import { page, panel } from "../widgets.js";
import { playerName, t } from "../words.js";

export async function rankingScreen() {
  const players = await api("GET", "ranking");
  const row = (player, at) =>
    h(
      `tr.${player.id === server.me.id ? "mine" : ""}`,
      h("td", at + 1),
      h("th", { scope: "row" }, h("bdi", playerName(player))),
      h("td", player.matches),
      h("td", player.rating.toFixed(1)),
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
