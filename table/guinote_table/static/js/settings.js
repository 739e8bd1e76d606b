// What this browser remembers.

export const CHOICES = {
  language: ["es", "en"],
  cardSize: [0.85, 1, 1.15],
  numberSize: [1, 1.35, 1.7],
  speed: [0.6, 1, 1.8],
  deckColour: ["#8f1f27", "#1f3f7f", "#1d5c3a", "#5b2d79", "#2b2b30"],
  clothColour: ["#1f6446", "#1d4e73", "#6e2430", "#5a4630", "#33393f"],
  boardColour: ["#14261e", "#10233d", "#3d1218", "#f4ecd6", "#111111"],
};

const DEFAULTS = {
  language: /^(es|ca|an|gl|eu)/.test(navigator.language) ? "es" : "en",
  cardSize: 1,
  numberSize: 1,
  speed: 1,
  deckColour: CHOICES.deckColour[0],
  clothColour: CHOICES.clothColour[0],
  boardColour: CHOICES.boardColour[0],
  sounds: true,
  animations: !matchMedia("(prefers-reduced-motion: reduce)").matches,
  scoreboards: true,
  autoQueue: true,
  setup: null,
  lessons: null,
};

function stored() {
  try {
    const found = Object.entries(JSON.parse(localStorage.getItem("guinote")) ?? {});
    const fits = ([name, value]) => CHOICES[name]?.includes(value) ?? typeof value === typeof DEFAULTS[name];
    return Object.fromEntries(found.filter(fits));
  } catch {
    return {};
  }
}

export const settings = { ...DEFAULTS, ...stored() };

/** Only this setting is written, so that those from another tab stay. */
export function change(name, value) {
  settings[name] = value;
  try {
    localStorage.setItem("guinote", JSON.stringify({ ...stored(), [name]: value }));
  } catch {
    // A browser that stores nothing keeps the setting until the tab closes.
  }
  applySettings();
}

addEventListener("storage", () => {
  Object.assign(settings, DEFAULTS, stored());
  applySettings();
});

/** How long something takes at the chosen speed. */
export const paced = (milliseconds) => milliseconds / settings.speed;

export function applySettings() {
  const root = document.documentElement;
  const isLight = parseInt(settings.boardColour.slice(1, 3), 16) > 160;
  root.style.setProperty("--back", settings.deckColour);
  root.style.setProperty("--cloth", settings.clothColour);
  root.style.setProperty("--board", settings.boardColour);
  root.style.setProperty("--on-board", isLight ? "#2b2118" : "#fffcf2");
  root.style.setProperty("--move", `${settings.animations ? paced(340) : 0}ms`);
  root.classList.toggle("still", !settings.animations);
  dispatchEvent(new Event("settings"));
}
