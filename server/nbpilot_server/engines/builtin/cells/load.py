# % for source in code
slot[source]
# % endfor
# % if variables | length > 1
df = pd.concat(slot[variables], ignore_index=True)
# % elif variables[0] != "df"
df = slot[variables[0]]
# % endif
df.head()
