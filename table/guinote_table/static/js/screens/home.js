import { api, me, server } from "../api.js";
import { picture } from "../cards.js";
import { h } from "../dom.js";
import { change } from "../settings.js";
import { attempt, confirmed, icon } from "../widgets.js";
import { playerName, ruleName, t } from "../words.js";
import { guideButton } from "./help.js";
import { rivalsText, scoreText } from "./saved.js";
import { currentSetup, openTable } from "./setup.js";

const LINKS = {
  new: "cards",
  online: "online",
  saved: "saved",
  profile: "star",
  ranking: "ranking",
  help: "help",
};

async function playNow(setup) {
  if (!setup.ranked || (await confirmed(t("setup.ranked_stakes"), t("home.play_ranked"), "primary"))) {
    await openTable(setup);
  }
}

/** With all that differs from the usual rules. */
function summaryOf({ rules, level, ranked }) {
  const differs = (name) => rules[name] !== server.about.rules[name];
  const parts = [
    t("home.players", rules),
    t(`level.${level}`),
    ranked && t("setup.ranked"),
    differs("deck") && t("home.deck", rules),
    ["garras", "cotos"].some(differs) && t("home.length", rules),
    ...Object.keys(rules).map((name) => rules[name] === true && ruleName(name)),
  ];
  return parts.filter(Boolean).join(" · ");
}

const matchLink = (match, words) =>
  match &&
  h(
    "a.button.wide",
    { href: `#/table/${match.code}` },
    t(words),
    h("small", `${rivalsText(match)} · ${scoreText(match)}`),
  );

export async function homeScreen() {
  const matches = await api("GET", "tables");
  const latest = matches.find(({ score }) => score.winner === null);
  const unseen = matches.find(({ has_news }) => has_news);
  const setup = currentSetup();
  const other = document.documentElement.lang === "es" ? "en" : "es";
  return h(
    ".home",
    h(
      "nav.corner",
      h("a.button.quiet", { href: "#/profile" }, icon("person"), h("bdi", playerName(await me()))),
      h("button.quiet", { lang: other, onclick: () => change("language", other) }, t(`language.${other}`)),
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
        { id: "play", onclick: attempt(() => playNow(setup)) },
        t("home.play"),
        h("small", summaryOf(setup)),
      ),
      matches.length === 0 && guideButton("wide"),
      matchLink(unseen, "home.ended"),
      matchLink(latest, "home.resume"),
      Object.entries(LINKS).map(([name, sign]) =>
        h("a.button.tile", { href: `#/${name}` }, icon(sign), t(`home.${name}`)),
      ),
    ),
  );
}
