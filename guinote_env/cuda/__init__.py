"""Running the engine's kernels on an NVIDIA GPU, with one thread for each row."""
