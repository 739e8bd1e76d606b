// A table by its code: the seats until the first deal, and then the match.

import { api, poll, server } from "../api.js";
import { go, h, refresh, show } from "../dom.js";
import { codeForm } from "../screens/lobby.js";
import { page, panel, raise, toast } from "../widgets.js";
import { errorText, t } from "../words.js";
import { connect } from "./connection.js";
import { Room } from "./room.js";
import { waitingRoom } from "./waiting.js";

export async function tableScreen({ argument, signal }) {
  const path = `tables/${encodeURIComponent(argument || "-")}`;
  const table = await api("GET", path).catch((refusal) =>
    refusal.error === "no_table" ? refusal : Promise.reject(refusal),
  );
  if (signal.aborted) return null;
  if (table.error)
    return page(t("home.online"), panel(null, h("p.fault", errorText(table)), codeForm(argument)));
  return table.seat === null ? invitation(table, path, signal) : seated(table.code, signal);
}

function invitation(table, path, signal) {
  const stage = h(".stage", waitingRoom(table));
  poll(path, table, signal, (now) =>
    now.error || now.seat !== null ? refresh() : show(stage, waitingRoom(now)),
  );
  return stage;
}

function seated(code, signal) {
  const stage = h(".stage");
  const notice = h("p.lost", { role: "status", popover: "manual", hidden: true }, t("table.reconnecting"));
  const wish = { level: null };
  let room = null;

  const send = connect(code, signal, (message) => {
    notice.hidden = message.type !== "lost";
    if (!notice.hidden && notice.isConnected) raise(notice);
    if (message.error === "no_session") {
      server.me = null;
      refresh();
    } else if (message.type === "closed") {
      if (message.error !== "not_seated") toast(errorText(message));
      go("");
    } else if (room) {
      room.receive(message);
    } else if (message.type === "refused") {
      toast(errorText(message));
    } else if (message.type === "seats" && !message.has_begun) {
      show(stage, waitingRoom(message, send, wish));
    } else if (message.type === "seats") {
      room = new Room(message, send, signal);
      show(stage, room.view.element);
    }
  });
  return [stage, notice];
}
