dose = treated.iloc[:, 0]
scaled = (dose - dose.mean()) / dose.std()
bend = regression(y, (scaled**2).to_frame("square"), pd.concat([Z, scaled], axis=1))
