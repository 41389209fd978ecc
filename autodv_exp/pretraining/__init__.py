"""Training of the layout network."""
