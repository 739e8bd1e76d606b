"""Measure the chances of a vuelta that search uses: `python -m benchmarks.vuelta [--write]`."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import safetensors.numpy

from guinote_agents.search import vuelta
from guinote_env.game.rules import DECKS, PLAYERS
from guinote_env.support.files import write_atomically

TABLES = [(players, deck) for players in PLAYERS for deck in DECKS]

if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        counts = pool.map(vuelta.measure, *zip(*TABLES, strict=True))
    wins = {
        vuelta.table_name(*table): won.astype(np.uint16)
        for table, won in zip(TABLES, counts, strict=True)
    }
    level = vuelta.SCORES.tolist().index([65, 65])
    for name, won in wins.items():
        print(f"{name}: from 65 each, the leading side wins {won[level] / vuelta.DEALS:.1%}")
    if "--write" in sys.argv:
        write_atomically(vuelta.FILE, safetensors.numpy.save(wins))
