"""What the statistical analyses share: their rows, their units, their terms and their words."""
