"""The parts of an update that are the same for every algorithm."""
