"""The layout network: the shipped model, which runs without torch."""
