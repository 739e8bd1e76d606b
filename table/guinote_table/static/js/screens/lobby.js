import { api } from "../api.js";
import { go, h, show } from "../dom.js";
import { attempt, page, panel } from "../widgets.js";
import { seatName, t, termsText } from "../words.js";

export async function lobbyScreen({ signal }) {
  const list = h("ul.list");
  let shown = null;

  async function update() {
    const tables = await api("GET", "lobby");
    if (shown === (shown = JSON.stringify(tables))) return;
    show(list, tables.length ? tables.map(row) : h("li.empty", t("online.none")));
  }

  await update();
  const timer = setInterval(() => (signal.aborted ? clearInterval(timer) : attempt(update)()), 3000);
  const code = h("input.code", {
    required: true,
    maxlength: 12,
    autocapitalize: "characters",
    autocomplete: "off",
    "aria-label": t("online.code"),
    placeholder: t("online.code"),
  });
  const find = (event) => {
    event.preventDefault();
    go(`table/${code.value.replace(/[^a-z0-9]/gi, "")}`);
  };
  return page(
    t("home.online"),
    h(
      ".columns",
      panel(
        t("online.friends"),
        h("p", t("online.invite")),
        h("a.button.primary", { href: "#/new/online" }, t("online.create")),
        h("form.row", { onsubmit: find }, code, h("button", t("online.join"))),
      ),
      panel(t("online.open"), list),
    ),
  );
}

function row({ code, seats, terms }) {
  const taken = seats.filter(({ player, level }) => player || level);
  return h(
    "li",
    h(".grow", h("strong", taken.map(seatName).join(", ")), h("small", termsText(terms))),
    h("a.button", { href: `#/table/${code}` }, `${t("online.join")} · ${taken.length}/${seats.length}`),
  );
}
