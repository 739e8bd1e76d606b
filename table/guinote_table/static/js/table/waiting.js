// A table's seats, before the first deal or for somebody who has none.

import { api } from "../api.js";
import { go, h, refresh } from "../dom.js";
import { levelName, levelsFor } from "../screens/setup.js";
import { attempt, icon, page, panel, toast } from "../widgets.js";
import { seatName, t, termsText } from "../words.js";

export const isOpen = ({ player, level }) => !player && !level;

export function waitingRoom({ code, terms, seats, seat: mine }, send) {
  const sit = (seat) => attempt(async () => (await api("POST", `tables/${code}/seat`, { seat }), refresh()));
  const chair = (sitter, seat) =>
    h(
      `li.${isOpen(sitter) ? "open" : ""}`,
      icon(sitter.level ? "cpu" : "person"),
      h("bdi.grow", seatName(sitter)),
      seat === mine && h("b.badge", t("wait.you")),
      mine === null && isOpen(sitter) && h("button.primary", { onclick: sit(seat) }, t("wait.sit")),
    );
  const side = (number) =>
    h(
      "ul.list.chairs",
      seats.map(chair).filter((_, seat) => seat % 2 === number),
    );
  const isFull = mine === null && !seats.some(isOpen);
  return page(
    t(mine === null ? "wait.invited" : "wait.title"),
    h(
      ".columns",
      panel(
        null,
        h("small", termsText(terms)),
        side(0),
        h("p.versus", t("wait.versus")),
        side(1),
        isFull && h("p", t("wait.full")),
      ),
      mine !== null && hosting(code, terms, send),
    ),
  );
}

function hosting(code, terms, send) {
  const link = h("input.grow", {
    readonly: true,
    value: new URL(`#/table/${code}`, location.href),
    "aria-label": t("wait.link"),
  });
  const copy = async () => {
    link.select();
    // Only a secure page may use the clipboard. Elsewhere the link stays selected.
    await navigator.clipboard?.writeText(link.value).then(
      () => toast(t("wait.copied")),
      () => {},
    );
  };
  const level = h(
    "select",
    { "aria-label": t("setup.level") },
    levelsFor(terms.rules, terms.ranked).map((value) =>
      h("option", { value, selected: value === "medium" }, levelName(value)),
    ),
  );
  const leave = attempt(async () => (await api("DELETE", `tables/${code}/seat`), go("online")));
  return panel(
    t("wait.invite"),
    h("p.big-code", { "aria-label": t("online.code") }, `${code.slice(0, 4)} ${code.slice(4)}`),
    h(".row", link, h("button", { onclick: copy }, t("wait.copy"))),
    h("p", t("wait.fill")),
    h(
      ".row",
      level,
      h(
        "button.primary.grow",
        { onclick: () => send({ type: "start", level: level.value }) },
        t("wait.start"),
      ),
    ),
    h("button", { onclick: leave }, t("wait.leave")),
  );
}
