"""The hands that the learner plays, as tensors on any device, and who sits with it."""
