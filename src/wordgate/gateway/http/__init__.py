"""The two halves of the ASGI middleware: admitting a request, and relaying its reply."""
