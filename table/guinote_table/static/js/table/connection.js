// A seat's socket, which connects again until the server closes it with a reason.

export function connect(code, signal, receive) {
  const address = new URL(`api/tables/${code}/socket`, location.href.replace(/^http/, "ws"));
  let socket = null;
  let failures = 0;
  let isDone = false;

  function open() {
    if (isDone || signal.aborted) return;
    if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close();
    socket = new WebSocket(address);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      failures = 0;
      isDone ||= message.type === "closed";
      if (!signal.aborted) receive(message);
    };
    socket.onclose = () => {
      if (isDone || signal.aborted) return;
      receive({ type: "lost" });
      setTimeout(open, Math.min(5000, 300 * 2 ** failures++));
    };
  }

  // A phone that has slept or changed networks may hold a dead socket without knowing it.
  let hiddenAt = 0;
  const wake = () => (document.hidden ? (hiddenAt = Date.now()) : Date.now() - hiddenAt > 15_000 && open());
  document.addEventListener("visibilitychange", wake, { signal });
  addEventListener("online", open, { signal });
  open();
  signal.addEventListener("abort", () => socket?.close());
  return (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
}
