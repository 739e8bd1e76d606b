// A hand that has ended, turn by turn, as this seat saw it.

import { api } from "../api.js";
import { go, h, show } from "../dom.js";
import { dialog, iconButton } from "../widgets.js";
import { t } from "../words.js";
import { countBox } from "./count.js";
import { isForTheTable } from "./keys.js";
import { showReview } from "./review.js";
import { after, splitAtDeal } from "./steps.js";
import { TableView } from "./view.js";

/** A frame for each deal, card, trick and call. The last one of a deal has its count. */
function framesOf(scenes) {
  const frames = [];
  scenes.forEach((scene, at) => {
    const [earlier, isDealt] = splitAtDeal(scene);
    let shown = scenes[at - 1];
    for (const event of earlier) {
      const { kind } = event;
      if (kind === "pass" || kind === "draw") continue;
      shown = kind === "play" || kind === "trick" ? after(shown, event, scene) : scene;
      frames.push({ event, scene: shown });
    }
    if (scene.count) frames.at(-1).counted = scene;
    if (isDealt) frames.push({ event: { kind: "deal", card: scene.face_up }, scene });
  });
  return frames;
}

export async function replayScreen({ argument: code, detail = 0, signal }) {
  const table = await api("GET", `tables/${encodeURIComponent(code)}/replay?hand=${Number(detail) || 0}`);
  const { number, winners, seat } = table;
  const frames = framesOf(table.scenes);
  const handAt = (index) => `replay/${code}/${index}`;
  let at = 0;

  const view = new TableView(table, signal, {
    left: iconButton("back", t("home.saved"), () => go("saved")),
    right: [
      iconButton("cards", t("replay.hands"), chooseHand),
      iconButton("hint", t("review.open"), () => showReview(code, number)),
    ],
  });
  const caption = h("span.prompt", { "aria-live": "polite" });
  const slider = h("input", {
    type: "range",
    max: frames.length - 1,
    "aria-label": t("replay.turn"),
    oninput: () => moveTo(slider.valueAsNumber),
  });

  function moveTo(wanted) {
    slider.value = at = Math.max(0, Math.min(frames.length - 1, wanted));
    const { event, scene } = frames[at];
    view.board.element.querySelector(".bubble")?.remove();
    view.show(scene);
    show(caption, view.describe(event));
    if (!["deal", "play", "trick"].includes(event.kind)) view.call(event);
  }

  function forward() {
    const { counted } = frames[at];
    if (!counted) return moveTo(at + 1);
    const isVuelta = counted.count.winner === null;
    const isLast = !isVuelta && number === winners.length - 1;
    const goOn = () => (isVuelta ? (box.close(), moveTo(at + 1)) : go(isLast ? "saved" : handAt(number + 1)));
    const box = countBox(counted, table, [
      !isVuelta && h("button", { onclick: () => showReview(code, number) }, t("review.open")),
      h("button.primary", { autofocus: true, onclick: goOn }, t(isLast ? "count.finish" : "count.go_on")),
    ]);
  }

  function chooseHand() {
    const link = (winner, index) =>
      h(
        `a.button.${index === number ? "primary" : ""}`,
        { href: `#/${handAt(index)}`, onclick: () => box.close() },
        t(winner === seat % 2 ? "replay.hand_won" : "replay.hand_lost", { number: index + 1 }),
      );
    const box = dialog(t("replay.hands"), h(".stack", winners.map(link)));
  }

  const back = () => moveTo(at - 1);
  const steps = h(
    ".steps",
    iconButton("back", t("replay.back"), back),
    slider,
    iconButton("next", t("replay.next"), forward),
  );
  show(view.controls, caption, steps);
  const press = (event) => {
    const step = { ArrowLeft: back, ArrowRight: forward }[event.key];
    if (step && isForTheTable(event) && !event.target.matches("input, select")) step();
  };
  addEventListener("keydown", press, { signal });
  moveTo(0);
  return view.element;
}
