// The keyboard at a table.

export const isForTheTable = (event) =>
  !(document.querySelector("dialog:modal") || event.ctrlKey || event.metaKey || event.altKey);

/** Arrows and digits choose among the cards in the hand, and `keys` has what the letters do. */
export function listenToKeys(board, keys, signal) {
  function press(event) {
    if (!isForTheTable(event) || event.repeat) return;
    const cards = board.handCards;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const at = cards.indexOf(document.activeElement);
    const command = event.key.length === 1 && keys[event.key.toLowerCase()];
    if (step) cards.at(at < 0 ? Math.min(0, step) : (at + step) % cards.length)?.focus();
    else if (/^[1-9]$/.test(event.key)) cards[event.key - 1]?.click();
    else if (command) command();
  }
  addEventListener("keydown", press, { signal });
}
