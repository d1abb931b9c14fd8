"""Screening of HTTP exchanges.

`request` and `reply` decide, and do no I/O. `relay` and `middleware` connect them to ASGI.
"""
