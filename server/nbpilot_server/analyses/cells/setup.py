# %% other_scripts
import warnings

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

SEED = slot[seed]


def short(number):
    return f"{number:.0f}" if 1000 <= np.abs(number) < 1e15 else f"{number or 0:.4g}"


pd.set_option("display.float_format", short, "display.max_columns", 14, "display.max_colwidth", 90)
# %% dollars
pd.set_option("display.html.use_mathjax", False)  # a "$" in this data is not mathematics
# %%
plt.style.use("tableau-colorblind10")
plt.rc("figure", figsize=(6.5, 3.5), dpi=130)
plt.rc("font", size=11)
plt.rc("figure.constrained_layout", use=True)
plt.rc("axes", titlesize="medium", titlelocation="left")
plt.rc("axes.spines", top=False, right=False)
plt.rc("legend", frameon=False)
# %% dollars
plt.rc("text", parse_math=False)
# %% other_scripts

# The default font lacks some of this data's characters: fall back on any that has more.
installed = plt.matplotlib.font_manager.get_font_names()
fallbacks = ["Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei"]
plt.rc("font", family=["DejaVu Sans", *(font for font in fallbacks if font in installed)])
warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not")
