// A scene tells how things stand after several events. These are the positions in between.

/** The events up to the end of a deal, and whether a new deal follows them. */
export function splitAtDeal({ events }) {
  const at = events.findIndex(({ kind }) => kind === "deal");
  return at < 0 ? [events, false] : [events.slice(0, at), true];
}

/** `outcome` is the scene that holds the event. A trick stays on the cloth until it is `collected`. */
export function after(shown, event, outcome) {
  const { kind, seat, card } = event;
  const now = { ...shown, ...event.running };
  if (kind === "play") {
    return {
      ...now,
      held: now.held.with(seat, now.held[seat] - 1),
      hand: now.hand.filter((each) => each !== card),
      trick: [...now.trick, [seat, card]],
    };
  }
  if (kind === "trick") {
    const [, winning] = now.trick.find(([player]) => player === seat) ?? [];
    return { ...now, winning, last_trick: { cards: now.trick, winner: seat } };
  }
  if (kind === "draw") {
    // A scene holds one round of draws at most, and this seat plays no card after it.
    const { hand, stock } = outcome;
    return {
      ...now,
      hand,
      stock,
      held: now.held.map(() => hand.length),
      face_up: stock ? now.face_up : null,
    };
  }
  if (kind === "sing") return { ...now, cantes: [...now.cantes, event] };
  if (kind === "exchange" && outcome.face_up) return { ...now, face_up: outcome.face_up, hand: outcome.hand };
  return now;
}

export function collected(shown) {
  const side = shown.last_trick.winner % 2;
  const tricks_won = shown.tricks_won.with(side, shown.tricks_won[side] + 1);
  return { ...shown, trick: [], winning: null, tricks_won };
}
