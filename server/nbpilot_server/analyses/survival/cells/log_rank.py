from statsmodels.duration.survfunc import survdiff

compared = followed[followed["time"] >= overview["first"]]  # the others were never at risk
chi2, _ = survdiff(compared["time"], compared["event"], compared["group"].cat.codes)
log_rank = {"chi2": chi2, "df": compared["group"].nunique() - 1}
log_rank["p"] = stats.chi2.sf(chi2, log_rank["df"])

expected = groups["events"] - excess.groupby(followed["group"], observed=True).sum()
pd.DataFrame({"events": groups["events"], "expected if all are alike": expected})
