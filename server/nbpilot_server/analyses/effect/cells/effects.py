effects = pd.concat({name: found[name] for name in slot[methods]}, names=["method", "term"])
effects = effects.dropna()
effects
