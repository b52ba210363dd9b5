# These numbers are labels here, so they are taken as they were written.
labelled = slot[labelled]
