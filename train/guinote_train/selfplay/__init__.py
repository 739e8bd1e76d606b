"""The hands that the learner plays, and who sits with it."""
