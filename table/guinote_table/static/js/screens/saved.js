import { api, download, server } from "../api.js";
import { go, h, refresh } from "../dom.js";
import { attempt, confirmed, page, panel, toast } from "../widgets.js";
import { ratingText, seatName, t, termsText } from "../words.js";

export async function savedScreen() {
  const list = h("ul.list");
  async function addPage() {
    const matches = await api("GET", `tables?skip=${list.children.length}`);
    list.append(...matches.map(row));
    more.hidden = matches.length < server.about.matches_per_page;
  }
  const more = h("button", { onclick: attempt(addPage) }, t("saved.more"));
  await addPage();
  const load = attempt(async () => {
    const [file] = picker.files;
    const content = new Blob([await file.slice(0, 2 ** 19).arrayBuffer()]);
    picker.value = "";
    const { code, is_over } = await api("POST", "records", content);
    go(`${is_over ? "replay" : "table"}/${code}`);
  });
  const picker = h("input", { type: "file", hidden: true, onchange: load });
  return page(
    t("home.saved"),
    panel(
      null,
      h("p", t("saved.about")),
      picker,
      h("button", { onclick: () => picker.click() }, t("saved.load")),
    ),
    panel(null, list.children.length ? list : h("p.empty", t("saved.none")), more),
  );
}

/** All that leaving this match would cost, as it stands now. */
async function stakesOf({ terms, seats, seat, has_begun, is_over }) {
  const isTallied = !terms.loaded && !terms.guided;
  if (!has_begun || !isTallied) return [t("saved.nothing_at_stake")];
  if (is_over) return [t("saved.forget")];
  const { hand_streak: hands = 0, match_streak: matches = 0 } = (await api("GET", "profile")).tallies;
  const hasPerson = (side) => seats.some(({ player }, at) => player && at !== seat && at % 2 === side);
  return [
    t("saved.abandon"),
    hands + matches > 0 && t("saved.streak", { hands, matches }),
    terms.ranked && t("saved.forfeit"),
    hasPerson(seat % 2) ? t("saved.cpu_sits") : hasPerson(1 - (seat % 2)) && t("saved.rivals_win"),
  ];
}

export async function leave(code) {
  const table = await api("GET", `tables/${code}`);
  const verb = t(table.has_begun && !table.is_over ? "saved.leave" : "saved.delete");
  if (!(await confirmed(await stakesOf(table), verb))) return false;
  const rating = await api("DELETE", `tables/${code}/seat`);
  if ("change" in rating) toast(ratingText(rating));
  return true;
}

export function rivalsText({ seat, seats }) {
  const rivals = new Set(seats.filter((_, number) => number % 2 !== seat % 2).map(seatName));
  return t("saved.against", { names: [...rivals].join(", ") });
}

export function scoreText({ seat, score }) {
  const pair = (values) => `${values[seat % 2]}–${values[1 - (seat % 2)]}`;
  return t("saved.score", { cotos: pair(score.cotos), garras: pair(score.garras) });
}

function row(match) {
  const { code, seat, seats, terms, score, updated } = match;
  const isOver = score.winner !== null;
  const outcome = isOver && h("b.badge", t(score.winner === seat % 2 ? "saved.won" : "saved.lost"));
  const leaver = seats[score.given_up_by];
  const when = new Date(1000 * updated).toLocaleString(document.documentElement.lang, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const link = (style, screen, words) => h(`a.button.${style}`, { href: `#/${screen}/${code}` }, t(words));
  return h(
    "li",
    h(
      ".grow",
      h("strong", rivalsText(match), outcome),
      h("span", scoreText(match), leaver && ` · ${t("count.reason.given_up.1", { name: seatName(leaver) })}`),
      h("small", `${termsText(terms)} · ${when}`),
    ),
    h(
      ".row",
      isOver ? link("", "table", "saved.look") : link("primary", "table", "saved.resume"),
      [...score.garras, ...score.cotos].some(Boolean) && link("", "replay", "replay.open"),
      h("button", { onclick: attempt(() => download(code)) }, t("saved.download")),
      h("button", { onclick: attempt(async () => (await leave(code)) && refresh()) }, t("saved.delete")),
    ),
  );
}
