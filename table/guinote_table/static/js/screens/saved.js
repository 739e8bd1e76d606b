import { api, download, server } from "../api.js";
import { go, h, show } from "../dom.js";
import { attempt, closed, confirmed, dialog, page, panel, toast } from "../widgets.js";
import { errorText, ratingText, seatName, t, termsText } from "../words.js";
import { pasteButton } from "./paste.js";

export async function savedScreen() {
  const list = h("ul.list");
  async function addPage() {
    const matches = await api("GET", `tables?skip=${list.children.length}`);
    list.append(...matches.map(row));
    more.hidden = matches.length < server.about.matches_per_page;
  }
  const more = h("button", { onclick: attempt(addPage) }, t("saved.more"));
  await addPage();
  const fault = h(".stack", { role: "alert" });
  const load = attempt(async () => {
    const [file] = picker.files;
    const content = new Blob([await file.slice(0, 2 ** 19).arrayBuffer()]);
    picker.value = "";
    show(fault);
    await loadMatch(content).catch((refusal) => {
      if (!refusal.error) throw refusal;
      show(fault, aboutBadFile(file, refusal));
    });
  });
  const picker = h("input", { type: "file", hidden: true, onchange: load });
  return page(
    t("home.saved"),
    panel(
      null,
      h("p", t("saved.about")),
      picker,
      h("button", { onclick: () => picker.click() }, t("saved.load")),
      pasteButton((content) => loadMatch(content, { isToReview: true })),
      fault,
    ),
    panel(null, list, h("p.empty.no-rows", t("saved.none")), more),
  );
}

async function loadMatch(content, { isToReview = false, seat } = {}) {
  const query = `?language=${document.documentElement.lang}${seat ? `&seat=${seat}` : ""}`;
  try {
    const { code, is_over, has_replay } = await api("POST", `records${query}`, content);
    go(`${(is_over || isToReview) && has_replay ? "replay" : "table"}/${code}`);
  } catch (failure) {
    if (failure.error !== "which_seat") throw failure;
    const his = await askForSeat(failure.details.seats);
    if (his) await loadMatch(content, { isToReview, seat: his });
  }
}

/** Its number as a text, which is empty if he closes the question. */
async function askForSeat(seats) {
  const option = (sitter, seat) =>
    h(
      "button",
      { onclick: () => box.close(String(seat)) },
      sitter.level && `${seat + 1}.`,
      h("bdi", seatName(sitter)),
    );
  const box = dialog(t("saved.whose"), [h("p", t("error.which_seat")), h(".stack", seats.map(option))]);
  await closed(box);
  return box.returnValue;
}

/** The reader's own words are for whoever asks. */
function aboutBadFile({ name }, { error, details: { cause, ...details } = {} }) {
  const hasCause = cause && document.documentElement.lang === "en";
  return [
    h("p.fault", h("bdi", name), `: ${errorText({ error, details })}`),
    hasCause && h("details", h("summary", t("saved.details")), h("small", cause)),
  ];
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
  const remove = attempt(async () => {
    if (!(await leave(code))) return;
    const neighbour = item.nextElementSibling ?? item.previousElementSibling;
    item.remove();
    neighbour?.querySelector("a").focus({ preventScroll: true });
  });
  const item = h(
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
      h("button", { onclick: remove }, t("saved.delete")),
    ),
  );
  return item;
}
