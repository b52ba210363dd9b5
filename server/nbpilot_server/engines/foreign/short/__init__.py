"""The built-in analyses in a short form, for a kernel whose outputs the server does not see.

The problem is read and checked as for any run. But the full steps decide from what each cell has
shown, so here each kind has a few cells that decide for themselves, assert what must hold, and
leave the answer in a variable. What a short form cannot do, it refuses.
"""
