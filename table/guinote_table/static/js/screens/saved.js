import { api, download } from "../api.js";
import { go, h, refresh } from "../dom.js";
import { attempt, confirmed, page, panel } from "../widgets.js";
import { seatName, t, termsText } from "../words.js";

export async function savedScreen() {
  const matches = await api("GET", "tables");
  const load = attempt(async () => {
    const [file] = picker.files;
    const content = new Blob([await file.slice(0, 2 ** 19).arrayBuffer()]);
    picker.value = "";
    go(`table/${(await api("POST", "records", content)).code}`);
  });
  const picker = h("input", { type: "file", hidden: true, onchange: load });
  return page(
    t("home.saved"),
    panel(null, h("ul.list", matches.length ? matches.map(row) : h("li.empty", t("saved.none")))),
    panel(
      null,
      h("p", t("saved.about")),
      picker,
      h("button", { onclick: () => picker.click() }, t("saved.load")),
    ),
  );
}

export async function leave(code, terms, isOver) {
  const question = isOver ? "saved.forget" : terms.ranked ? "saved.forfeit" : "saved.abandon";
  const isSure = await confirmed(t(question), t(isOver ? "saved.delete" : "saved.leave"));
  if (isSure) await api("DELETE", `tables/${code}/seat`);
  return isSure;
}

function row({ code, seat, seats, terms, score, updated }) {
  const isOver = score.winner !== null;
  const pair = (values) => `${values[seat % 2]}–${values[1 - (seat % 2)]}`;
  const rivals = new Set(seats.filter((_, number) => number % 2 !== seat % 2).map(seatName));
  const outcome = isOver && h("b.badge", t(score.winner === seat % 2 ? "saved.won" : "saved.lost"));
  const when = new Date(1000 * updated).toLocaleString(document.documentElement.lang, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return h(
    "li",
    h(
      ".grow",
      h("strong", t("saved.against", { names: [...rivals].join(", ") }), outcome),
      h("span", t("saved.score", { cotos: pair(score.cotos), garras: pair(score.garras) })),
      h("small", `${termsText(terms)} · ${when}`),
    ),
    h(
      ".row",
      h(
        `a.button.${isOver ? "" : "primary"}`,
        { href: `#/table/${code}` },
        t(isOver ? "saved.look" : "saved.resume"),
      ),
      h("button", { onclick: attempt(() => download(code)) }, t("saved.download")),
      h(
        "button",
        { onclick: attempt(async () => (await leave(code, terms, isOver)) && refresh()) },
        t("saved.delete"),
      ),
    ),
  );
}
