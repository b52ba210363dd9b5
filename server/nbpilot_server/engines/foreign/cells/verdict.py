import sys
import time

try:
    assert not getattr(sys, "last_value", None), "A cell above failed, so nothing is confirmed."
    # %% findings
    print(slot[findings], "", sep="\n\n", end="")
    # %%
except Exception:
    time.sleep(slot[seconds])  # The client may send the server no outputs, but it sends this delay.
    raise
print(slot[passed])
