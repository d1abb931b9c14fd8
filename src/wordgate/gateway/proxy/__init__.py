"""`wordgate serve`: the middleware around a forwarder. It needs the `server` extra."""
