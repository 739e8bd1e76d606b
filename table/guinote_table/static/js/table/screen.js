// A table by its code: the seats until it is full, and then the match.

import { api } from "../api.js";
import { go, h, show } from "../dom.js";
import { toast } from "../widgets.js";
import { errorText, t } from "../words.js";
import { connect } from "./connection.js";
import { Room } from "./room.js";
import { isOpen, waitingRoom } from "./waiting.js";

export async function tableScreen({ argument, signal }) {
  const table = await api("GET", `tables/${encodeURIComponent(argument || "-")}`);
  if (table.seat === null) return waitingRoom(table);
  const stage = h(".stage");
  const notice = h("p.lost", { role: "status", hidden: true }, t("table.reconnecting"));
  let room = null;

  const send = connect(table.code, signal, (message) => {
    notice.hidden = message.type !== "lost";
    if (message.type === "closed") {
      if (message.error !== "not_seated") toast(errorText(message));
      go("");
    } else if (room) {
      room.receive(message);
    } else if (message.type === "refused") {
      toast(errorText(message));
    } else if (message.type === "seats" && message.seats.some(isOpen)) {
      show(stage, waitingRoom(message, send));
    } else if (message.type === "seats") {
      room = new Room(message, send, signal);
      show(stage, room.element);
    }
  });
  return [stage, notice];
}
