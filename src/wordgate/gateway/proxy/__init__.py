"""`wordgate serve`: the middleware around a forwarder to one upstream. Needs the `server` extra."""
