"""Serves a client that knows only the base protocol, as the reference client does.

Such a client sends no profile, keeps no `engine_state`, fills no placeholder, evaluates no
criterion, and reports success whatever happened. Once its state passes 18,600 characters it stops
sending the notebook and the outputs. Its list of past transitions counts towards that, so after
some 25 actions the server never sees an output again. Therefore:

- The first cell profiles the data, briefly enough to be seen (`profile`).
- What has to last is kept in the client's variables (`memory`).
- Later cells decide, check and report in the kernel: the analyses in a short form (`short`), or
  those that Claude writes (`claude`).
- A behavior ends in a cell whose failure can be told without its outputs (`verdict`).
"""
