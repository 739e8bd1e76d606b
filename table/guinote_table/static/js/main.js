// Loads what every screen needs, and shows the screen that the address names.

import { request, server } from "./api.js";
import { loadDeck } from "./cards.js";
import { h, show } from "./dom.js";
import { loggedOutScreen } from "./screens/account.js";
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
import { guardTaps } from "./taps.js";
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

function failureScreen(failure) {
  const again = h("button", { onclick: route }, t("retry"));
  return page("Guiñote", panel(null, h("p", errorText(failure)), h("footer", again)));
}

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  for (const box of document.querySelectorAll("dialog")) box.close();
  const [, name, argument, detail] = location.hash.split("/");
  let content;
  try {
    server.about ??= await request("GET", "about");
    content = await (SCREENS.get(name) ?? homeScreen)({ argument, detail, signal });
  } catch (failure) {
    if (!failure.error) throw failure;
    content = (failure.error === "logged_out" ? loggedOutScreen : failureScreen)(failure);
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
guardTaps();
addEventListener("hashchange", route);
addEventListener("refresh", route);
addEventListener("settings", async () => {
  if (settings.language === document.documentElement.lang) return;
  await loadWords();
  route();
});
route();
