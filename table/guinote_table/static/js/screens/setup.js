// The form for a new table, against the CPU or with people.

import { api, server } from "../api.js";
import { go, h, range, show } from "../dom.js";
import { change, settings } from "../settings.js";
import { attempt, choice, page, panel, toggle } from "../widgets.js";
import { ruleName, ruleNote, t } from "../words.js";

function levelsFor({ players, deck }, isRanked) {
  const { levels, custom } = server.about;
  const fits = !isRanked && custom?.players === players && custom.decks.includes(deck);
  return levels.filter((level) => level !== "custom" || fits);
}

export const levelName = (level) => (level === "custom" ? server.about.custom.name : t(`level.${level}`));

export function currentSetup(stored = settings.setup) {
  const setup = {
    level: "medium",
    ranked: false,
    public: false,
    clock: 30,
    people: [1, 2, 3],
    ...stored,
  };
  setup.rules = { ...server.about.rules, ...setup.rules };
  if (!levelsFor(setup.rules, setup.ranked).includes(setup.level)) setup.level = "medium";
  return setup;
}

export async function openTable(setup, isOnline = false) {
  const { rules, level, ranked, clock, people } = setup;
  const isPerson = (seat) => isOnline && (rules.players === 2 || people.includes(seat));
  const others = range(rules.players)
    .slice(1)
    .map((seat) => (isPerson(seat) ? "person" : level));
  const { code } = await api("POST", "tables", {
    rules,
    others,
    ranked,
    clock,
    public: isOnline && setup.public,
  });
  go(`table/${code}`);
}

export function setupScreen({ argument }) {
  const isOnline = argument === "online";
  let setup = currentSetup(); // its own, so that another tab cannot change what this form opens
  const set = (changes) => {
    change("setup", (setup = currentSetup({ ...setup, ...changes })));
    drawSeats();
  };
  const rule = (name) => (value) => set({ rules: { ...setup.rules, [name]: value } });
  const seats = h(".stack");
  let drawn = null;

  // Drawn anew only when its choices change, so that the keyboard's focus stays.
  function drawSeats() {
    const { rules, ranked, level, people } = setup;
    const levels = levelsFor(rules, ranked);
    if (drawn === (drawn = `${rules.players} ${levels}`)) return;
    const seat = (number) => {
      const choose = (isPerson) => {
        const rest = setup.people.filter((each) => each !== number);
        set({ people: isPerson ? [...rest, number] : rest });
      };
      return choice(t(`place.${number}`), [true, false], people.includes(number), choose, (is) =>
        t(is ? "setup.person" : "setup.cpu"),
      );
    };
    const hasCpu = !isOnline || rules.players === 4;
    show(
      seats,
      isOnline && hasCpu && [2, 1, 3].map(seat),
      hasCpu && choice(t("setup.level"), levels, level, (each) => set({ level: each }), levelName),
    );
  }

  drawSeats();
  const { rules } = setup;
  const flags = Object.keys(rules).filter((name) => typeof rules[name] === "boolean");
  return page(
    t(isOnline ? "online.create" : "home.new"),
    h(
      ".columns",
      panel(
        t("setup.table"),
        choice(t("setup.players"), server.about.players, rules.players, rule("players")),
        seats,
        choice(t("setup.deck"), server.about.decks, rules.deck, rule("deck")),
        choice(t("setup.garras"), [1, 2, 3, 4, 5], rules.garras, rule("garras")),
        choice(t("setup.cotos"), [1, 2, 3, 4, 5], rules.cotos, rule("cotos")),
        isOnline &&
          choice(
            t("setup.clock"),
            [15, 30, 60, 120],
            setup.clock,
            (clock) => set({ clock }),
            (each) => `${each} s`,
          ),
        isOnline &&
          toggle(t("setup.public"), setup.public, (value) => set({ public: value }), t("setup.public_note")),
        toggle(t("setup.ranked"), setup.ranked, (ranked) => set({ ranked }), t("setup.ranked_stakes")),
      ),
      panel(
        t("setup.house"),
        flags.map((name) => toggle(ruleName(name), rules[name], rule(name), ruleNote(name))),
      ),
    ),
    h(
      "footer.sticky",
      h(
        "button.primary.big",
        { id: "open", onclick: attempt(() => openTable(setup, isOnline)) },
        t(isOnline ? "setup.open" : "setup.deal"),
      ),
    ),
  );
}
