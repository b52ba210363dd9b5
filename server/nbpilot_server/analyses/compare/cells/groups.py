group = slot[group]
sizes = slot[sizes]
sizes.to_frame("size")
