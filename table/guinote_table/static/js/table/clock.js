// The time that is left of a turn. `clock` holds the seconds left at `receivedAt`, and its whole length.

import { h } from "../dom.js";

const secondsLeft = ({ clock, receivedAt }) => clock[0] - (performance.now() - receivedAt) / 1000;

export function clockBar(timed) {
  if (!timed?.clock) return null;
  const [, length] = timed.clock;
  const style = { "animation-duration": `${length}s`, "animation-delay": `${secondsLeft(timed) - length}s` };
  return h("i.clock", { style });
}

export function countdown(timed) {
  if (!timed?.clock) return null;
  const text = () => String(Math.max(0, Math.ceil(secondsLeft(timed))));
  const seconds = h("span.seconds", { role: "timer" }, text());
  const timer = setInterval(
    () => (seconds.isConnected ? (seconds.textContent = text()) : clearInterval(timer)),
    200,
  );
  return [seconds, clockBar(timed)];
}
