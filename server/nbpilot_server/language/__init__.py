"""Reads a problem's words against a table.

`tokenizer` finds the columns and the values first, and the vocabulary after. A `Sentence` has
its tokens rewritten by patterns: into conditions by `filters`, and into the parts of a spec by
each analysis. A word that no pattern took up, and that is not filler, is unread, and stops the run.
"""
