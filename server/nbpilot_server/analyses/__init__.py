"""The kinds of work that need no model. Each turns a spec into steps, in a folder of its own."""
