dose = treated.iloc[:, 0]
balance = pd.DataFrame({"correlation": Z.iloc[:, 1:].corrwith(dose)})
free_share = 1 - sm.OLS(dose, Z).fit().rsquared
balance
