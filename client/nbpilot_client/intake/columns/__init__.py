"""Decides what each column of text holds."""
