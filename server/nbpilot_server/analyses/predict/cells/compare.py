out_of_fold |= cross_validate(candidates)
candidates |= simple
board = leaderboard(out_of_fold).sort_values(slot[metric], ascending=slot[ascending], kind="stable")
board
