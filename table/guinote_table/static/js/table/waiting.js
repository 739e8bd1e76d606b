// A table's seats, before the first deal or for somebody who has none.

import { api, server } from "../api.js";
import { go, h, refresh } from "../dom.js";
import { levelName } from "../screens/setup.js";
import { attempt, icon, page, panel, toast } from "../widgets.js";
import { seatName, t, termsText } from "../words.js";

const isOpen = ({ player, level }) => !player && !level;

/** Only somebody with a seat has `send`, and a `wish` that keeps his choice while others come and go. */
export function waitingRoom(table, send, wish) {
  const { code, terms, seats, seat: mine, present, host } = table;
  const isMissing = (seat) => seats[seat].player && present?.includes(seat) === false;
  const sit = (seat) => attempt(async () => (await api("POST", `tables/${code}/seat`, { seat }), refresh()));
  const chair = (sitter, seat) =>
    h(
      `li.${isOpen(sitter) ? "open" : ""}`,
      icon(sitter.level ? "cpu" : "person"),
      h("bdi.grow", seatName(sitter)),
      seat === mine && h("b.badge", t("wait.you")),
      isMissing(seat) && h("b.badge", t("table.offline")),
      isMissing(seat) &&
        mine === host &&
        h("button", { onclick: () => send({ type: "free", seat }) }, t("wait.free")),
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
        h("small", termsText(terms, true)),
        terms.ranked && h("p.warning", t("setup.ranked_stakes")),
        side(0),
        h("p.versus", t("wait.versus")),
        side(1),
        isFull && h("p", t("wait.full")),
        seats.some((_, seat) => isMissing(seat)) && h("p", t("wait.missing")),
      ),
      mine !== null && hosting(table, send, wish),
    ),
  );
}

function hosting({ code, terms, seats, levels }, send, wish) {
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
    { "aria-label": t("setup.level"), onchange: () => (wish.level = level.value) },
    server.about.levels
      .filter((value) => levels.includes(value))
      .map((value) =>
        h("option", { value, selected: value === (wish.level ?? levels[0]) }, levelName(value)),
      ),
  );
  const start = h(
    "button.primary.grow",
    { onclick: () => send({ type: "start", level: level.value }) },
    t("wait.start"),
  );
  const leave = attempt(async () => (await api("DELETE", `tables/${code}/seat`), go("online")));
  return panel(
    t("wait.invite"),
    h("p.big-code", { "aria-label": t("online.code") }, `${code.slice(0, 4)} ${code.slice(4)}`),
    h(".row", link, h("button", { onclick: copy }, t("wait.copy"))),
    seats.some(isOpen)
      ? [h("p", t("wait.fill")), h(".row", level, start)]
      : !terms.ranked && [h("p", t("wait.without")), start],
    h("button", { onclick: leave }, t("wait.leave")),
  );
}
