import { api, server } from "../api.js";
import { picture } from "../cards.js";
import { h } from "../dom.js";
import { attempt, icon } from "../widgets.js";
import { playerName, t } from "../words.js";
import { switchLanguage } from "./settings.js";
import { currentSetup, openTable } from "./setup.js";

const LINKS = {
  new: "cards",
  online: "online",
  saved: "saved",
  profile: "star",
  ranking: "ranking",
  help: "help",
};

export async function homeScreen() {
  const [latest] = await api("GET", "tables");
  const setup = currentSetup();
  const summary = `${t("home.players", setup.rules)} · ${t(`level.${setup.level}`)}`;
  const other = document.documentElement.lang === "es" ? "en" : "es";
  return h(
    ".home",
    h(
      "nav.corner",
      h("a.button.quiet", { href: "#/profile" }, icon("person"), h("bdi", playerName(server.me))),
      h("button.quiet", { lang: other, onclick: () => switchLanguage(other) }, t(`language.${other}`)),
      h("a.button.round", { href: "#/settings", "aria-label": t("home.settings") }, icon("settings")),
    ),
    h(
      ".title",
      h(".fan", { "aria-hidden": "true" }, ["10B", "11E", "1O", "12C", "3E"].map(picture)),
      h("h1", "Guiñote"),
      h("p", t("home.motto")),
    ),
    h(
      "nav.menu",
      h(
        "button.primary.big",
        { id: "play", onclick: attempt(() => openTable(setup)) },
        t("home.play"),
        h("small", summary),
      ),
      latest?.score.winner === null &&
        h("a.button.wide", { href: `#/table/${latest.code}` }, t("home.resume")),
      Object.entries(LINKS).map(([name, sign]) =>
        h("a.button.tile", { href: `#/${name}` }, icon(sign), t(`home.${name}`)),
      ),
    ),
  );
}
