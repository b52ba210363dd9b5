"""Describes loaded tables, and how several of them relate."""
