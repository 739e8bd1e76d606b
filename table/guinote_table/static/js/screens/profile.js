import { api } from "../api.js";
import { h } from "../dom.js";
import { icon, page, panel } from "../widgets.js";
import { decimal, playerName, t } from "../words.js";
import { accountPanel } from "./account.js";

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
            ? t("profile.place", { place: profile.place, rating: decimal(profile.rating) })
            : t("profile.unrated"),
        ),
        h(
          "dl.figures",
          TOTALS.map((name) => figure(`${tally(`${name}_won`)} / ${tally(name)}`, name)),
          BESTS.map((name) => figure(tally(name), name)),
        ),
      ),
      accountPanel(profile),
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
