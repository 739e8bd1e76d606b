// A seat's socket, which connects again until the server closes it with a reason.

import { server } from "../api.js";

export function connect(code, signal, receive) {
  const address = new URL(`api/tables/${code}/socket`, location.href.replace(/^http/, "ws"));
  const { interval, timeout } = server.about.heartbeat;
  let socket = null;
  let timer = null;
  let failures = 0;
  let isDone = false;

  const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));

  // One timer at a time: for the next ping, for its answer, or for the next try.
  function next(seconds, step) {
    clearTimeout(timer);
    if (!isDone) timer = setTimeout(step, 1000 * seconds);
  }

  // Only an unanswered ping counts as a loss, since a tab in the background gets its timers late.
  function ping() {
    send({ type: "ping" });
    next(timeout, lose);
  }

  function drop() {
    if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close();
  }

  function lose() {
    drop();
    if (!isDone) receive({ type: "lost" });
    next(Math.min(3, 0.3 * 2 ** failures++), open);
  }

  function open() {
    drop();
    socket = new WebSocket(address);
    socket.onclose = lose;
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      failures = 0;
      isDone ||= message.type === "closed";
      next(interval, ping);
      if (message.type !== "pong") receive(message);
    };
    next(interval + timeout, lose);
  }

  open();
  signal.addEventListener("abort", () => {
    isDone = true;
    clearTimeout(timer);
    drop();
  });
  return send;
}
