"""Cuts the table's cells out of a file of each format."""
