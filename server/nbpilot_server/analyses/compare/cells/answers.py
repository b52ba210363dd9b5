steps = slot[steps]
answers = pd.crosstab(group, values[slot[name]].round(), normalize="index")
answers = answers.reindex(columns=steps, fill_value=0).rename(columns=steps)
