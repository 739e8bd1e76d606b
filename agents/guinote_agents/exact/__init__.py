"""The small game, walked whole: how much a best response wins against an agent."""
