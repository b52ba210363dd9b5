"""What travels between client and server, typed. No I/O. Internal: the wire format is the API."""
