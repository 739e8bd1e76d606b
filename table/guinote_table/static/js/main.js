// Loads what every screen needs, and shows the screen that the address names.

import { api, server } from "./api.js";
import { loadDeck } from "./cards.js";
import { h, show } from "./dom.js";
import { helpScreen } from "./screens/help.js";
import { homeScreen } from "./screens/home.js";
import { lobbyScreen } from "./screens/lobby.js";
import { profileScreen } from "./screens/profile.js";
import { rankingScreen } from "./screens/ranking.js";
import { savedScreen } from "./screens/saved.js";
import { settingsScreen } from "./screens/settings.js";
import { setupScreen } from "./screens/setup.js";
import { applySettings, settings } from "./settings.js";
import { replayScreen } from "./table/replay.js";
import { tableScreen } from "./table/screen.js";
import { page, panel } from "./widgets.js";
import { errorText, loadWords, t } from "./words.js";

const SCREENS = new Map(
  Object.entries({
    new: setupScreen,
    online: lobbyScreen,
    saved: savedScreen,
    profile: profileScreen,
    ranking: rankingScreen,
    settings: settingsScreen,
    help: helpScreen,
    table: tableScreen,
    replay: replayScreen,
  }),
);

let visit = new AbortController();

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  for (const box of document.querySelectorAll("dialog")) box.close();
  const [, name, argument, detail] = location.hash.split("/");
  let content;
  try {
    server.about ??= await api("GET", "about");
    content = await (SCREENS.get(name) ?? homeScreen)({ argument, detail, signal });
  } catch (failure) {
    if (!failure.error) throw failure;
    const again = h("button", { onclick: route }, t("retry"));
    content = page("Guiñote", panel(null, h("p", errorText(failure)), h("footer", again)));
  }
  if (signal.aborted) return;
  show(document.getElementById("app"), content);
  document.title = [...new Set([document.querySelector("h1")?.textContent ?? "Guiñote", "Guiñote"])].join(
    " · ",
  );
  document.getElementById("app").focus();
  scrollTo(0, 0);
}

await Promise.all([loadWords(), loadDeck()]);
applySettings();
addEventListener("hashchange", route);
addEventListener("refresh", route);
addEventListener("settings", async () => {
  if (settings.language === document.documentElement.lang) return;
  await loadWords();
  route();
});
route();
