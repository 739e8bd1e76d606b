// A tap counts only for the control that it was meant for, and not for what has taken its place.

const CONTROLS = "button, a, label";
const DOUBLE_TAP = { milliseconds: 350, pixels: 24 };

let press = null; // the latest: its control, all that were on the page, and when it ended
let lastTap = null;

/** Whether a finger is down, or its click may still be on the way. */
export const isPressing = () => press !== null && performance.now() - press.endedAt < DOUBLE_TAP.milliseconds;

function noteStart({ target, x, y, timeStamp }) {
  const isSecond =
    lastTap !== null &&
    timeStamp - lastTap.timeStamp < DOUBLE_TAP.milliseconds &&
    Math.hypot(x - lastTap.x, y - lastTap.y) < DOUBLE_TAP.pixels;
  press = {
    control: target.closest(CONTROLS),
    shown: new Set(document.querySelectorAll(`${CONTROLS}, dialog`)),
    firstControl: isSecond ? lastTap.control : null,
    endedAt: Infinity,
  };
}

function isMeantFor(control) {
  if (press.firstControl) return control === press.firstControl;
  // A button may be drawn again as it was, and a phone gives a near miss to the closest one.
  return press.control ? control.isEqualNode(press.control) : press.shown.has(control);
}

function checkClick(event) {
  const { target, x, y, timeStamp, detail } = event;
  const control = target.closest(`${CONTROLS}, dialog`);
  if (!control || !press || detail === 0) return; // a key's click, or a script's, has no press
  if (isMeantFor(control)) {
    lastTap = { control, x, y, timeStamp };
  } else {
    event.preventDefault();
    event.stopPropagation();
  }
}

export function guardTaps() {
  addEventListener("pointerdown", noteStart, true);
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, () => press && (press.endedAt = performance.now()), true);
  }
  addEventListener("click", checkClick, true);
}
