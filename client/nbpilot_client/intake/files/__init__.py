"""What a file is, and how its bytes become text."""
