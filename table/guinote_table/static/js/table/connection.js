// A seat's socket, which connects again until the server closes it with a reason.

export function connect(code, signal, receive) {
  const address = new URL(`api/tables/${code}/socket`, location.href.replace(/^http/, "ws"));
  let socket = null;
  let failures = 0;
  let isDone = false;

  function open() {
    if (isDone || signal.aborted) return;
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

  open();
  signal.addEventListener("abort", () => socket?.close());
  return (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
}
