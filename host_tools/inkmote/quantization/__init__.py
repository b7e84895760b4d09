"""Float weights to int8 graphs and the model image."""
