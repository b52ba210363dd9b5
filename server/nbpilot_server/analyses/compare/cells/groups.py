group = slot[group]
sizes = slot[sizes]
