slot[checks]
found = answer.head(50).to_string(index=False, float_format="{:.12g}".format)
found = "No row matches." if answer.empty else found
found += f"\nand {len(answer) - 50:,} more rows, in `answer`" * (len(answer) > 50)
# %% caveats
found += "".join(f"\n{name}: {value}" for name, value in caveats.items() if value)
# %% omitted
for gaps in omitted.values():
    if gaps["lacking"]:
        found += f"\n{gaps['lacking']:,} of {gaps['rows']:,} rows lack a value: {gaps['by column']}"
