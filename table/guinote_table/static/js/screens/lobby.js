import { api, poll } from "../api.js";
import { go, h, show } from "../dom.js";
import { page, panel } from "../widgets.js";
import { seatName, t, termsText } from "../words.js";

/** From a code as it is typed, or from any text with the table's link in it. */
const codeIn = (text) => /table\/(\w+)/i.exec(text)?.[1] ?? text.replace(/[^a-z0-9]/gi, "");

export function codeForm(value) {
  const code = h("input.code", {
    value,
    autocapitalize: "characters",
    autocomplete: "off",
    "aria-label": t("online.code"),
    placeholder: t("online.code"),
  });
  const find = (event) => {
    event.preventDefault();
    if (codeIn(code.value)) go(`table/${codeIn(code.value)}`);
    else code.focus();
  };
  return h("form.row", { onsubmit: find }, code, h("button", t("online.join")));
}

export async function lobbyScreen({ signal }) {
  const list = h("ul.list");
  const draw = (tables) => show(list, tables.length ? tables.map(row) : h("li.empty", t("online.none")));
  const tables = await api("GET", "lobby");
  draw(tables);
  poll("lobby", tables, signal, draw);
  return page(
    t("home.online"),
    h(
      ".columns",
      panel(
        t("online.friends"),
        h("p", t("online.invite")),
        h("a.button.primary", { href: "#/new/online" }, t("online.create")),
        codeForm(),
      ),
      panel(t("online.open"), list),
    ),
  );
}

function row({ code, seats, terms }) {
  const taken = seats.filter(({ player, level }) => player || level);
  return h(
    "li",
    h(".grow", h("strong", taken.map(seatName).join(", ")), h("small", termsText(terms, true))),
    h("a.button", { href: `#/table/${code}` }, `${t("online.join")} · ${taken.length}/${seats.length}`),
  );
}
