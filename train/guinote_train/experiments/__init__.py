"""Work that is made of whole runs: sweeps and best responses."""
