"""The engine in which Claude plans and writes the notebook."""
