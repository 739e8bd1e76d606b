import { api, server } from "../api.js";
import { h, refresh } from "../dom.js";
import { attempt, icon, page, panel } from "../widgets.js";
import { playerName, t } from "../words.js";

const TOTALS = ["hands", "cotos", "matches"];
const BESTS = [
  "hand_streak",
  "best_hand_streak",
  "best_match_streak",
  "best_score",
  "best_margin",
  "best_cantes",
];

export async function profileScreen() {
  const profile = await api("GET", "profile");
  const {
    level,
    experience,
    level_span: [from, to],
    achievements,
  } = profile;
  const tally = (name) => profile.tallies[name] ?? 0;
  const figure = (value, name) => h("div", h("dd", value), h("dt", t(`statistic.${name}`)));
  const earned = achievements.filter((each) => each.earned);
  return page(
    h("bdi", playerName(profile)),
    h(
      ".columns",
      panel(
        t("profile.level", { level }),
        h("progress", {
          value: experience - from,
          max: to - from,
          "aria-label": t("profile.level", { level }),
        }),
        h("small", t("profile.experience", { experience, to })),
        h(
          "p",
          profile.place
            ? t("profile.place", { place: profile.place, rating: profile.rating.toFixed(1) })
            : t("profile.unrated"),
        ),
        h(
          "dl.figures",
          TOTALS.map((name) => figure(`${tally(`${name}_won`)} / ${tally(name)}`, name)),
          BESTS.map((name) => figure(tally(name), name)),
        ),
      ),
      account(profile),
    ),
    panel(
      `${t("profile.achievements")} · ${earned.length} / ${achievements.length}`,
      h("ul.achievements", [...earned, ...achievements.filter((each) => !each.earned)].map(achievement)),
    ),
  );
}

function achievement({ name, earned, progress, goal, experience }) {
  const [title, how] = t(`achievement.${name}`);
  const bar = !earned && goal > 1 && h("progress", { value: progress, max: goal, "aria-label": title });
  return h(
    `li.${earned ? "earned" : ""}`,
    icon("star"),
    h(".grow", h("strong", title), h("small", how), bar),
    h("small", `+${experience}`),
  );
}

function account({ name }) {
  const become = async (path, credentials) => {
    await api("POST", path, credentials);
    server.me = null;
    refresh();
  };
  if (name) {
    return panel(
      t("profile.account"),
      h("p", t("profile.named")),
      h("button", { onclick: attempt(() => become("logout")) }, t("profile.logout")),
    );
  }
  const field = (key, attributes) =>
    h("label.stack", t(`profile.${key}`), h("input", { name: key, required: true, ...attributes }));
  const submit = attempt((event) =>
    become(event.submitter.value, Object.fromEntries(new FormData(event.target))),
  );
  return panel(
    t("profile.account"),
    h("p", t("profile.keep")),
    h(
      "form.stack",
      { onsubmit: submit },
      field("name", { autocomplete: "username" }),
      field("password", { type: "password", autocomplete: "current-password" }),
      h(
        "footer",
        h("button", { value: "login" }, t("profile.login")),
        h("button.primary", { value: "register" }, t("profile.register")),
      ),
    ),
  );
}
