"""Starts the proxy, in this process or under a supervisor."""

import gc
import logging
import queue
import socket
import sys
from dataclasses import replace

from wordgate.gateway.config.upstreams import parse_upstream
from wordgate.gateway.proxy import logs
from wordgate.gateway.proxy.connection import SPARE_CONNECTIONS
from wordgate.gateway.proxy.reloading import Reloader, release_memory
from wordgate.gateway.proxy.settings import Settings
from wordgate.gateway.proxy.supervisor import Supervisor, in_background
from wordgate.gateway.proxy.worker import BACKLOG, Worker

logger = logging.getLogger("wordgate")

_OTHER_DESCRIPTORS = 96


def serve(settings: Settings, hangups: "queue.SimpleQueue[object]") -> None:
    """Return after SIGTERM or SIGINT. Each item that is put in `hangups` asks for a reload."""
    logs.configure(settings.log_format)
    if settings.upstream is not None:
        settings = replace(settings, upstream=parse_upstream(settings.upstream))
    gc.freeze()  # or the collection after each reload would read every module's objects too
    reloader = Reloader(settings, hangups)
    # In a list, so that this frame need not keep the first policy for ever.
    editions = [reloader.load()]
    release_memory()
    with _listen(settings) as listener:
        settings = _within_descriptor_limit(settings)
        if settings.workers == 1:
            worker: Worker = Worker(settings, lambda: worker.counts.copy() + reloader.counts.copy())
            in_background(lambda: reloader.run(worker.use))
            worker.run(listener, editions.pop)
        else:
            supervisor = Supervisor(settings, reloader.counts)
            supervisor.publish(editions.pop())
            in_background(lambda: reloader.run(supervisor.publish))
            supervisor.run(listener)


def _listen(settings: Settings) -> socket.socket:
    is_ipv6 = ":" in settings.host
    listener = socket.create_server(
        (settings.host, settings.port),
        family=socket.AF_INET6 if is_ipv6 else socket.AF_INET,
        backlog=BACKLOG,
    )
    # Accepted connections inherit this; without it each small event may wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host = f"[{settings.host}]" if is_ipv6 else settings.host
    port = listener.getsockname()[1]
    target = settings.upstream or "the config's upstreams"
    logger.info("listening on http://%s:%d, forwarding to %s", host, port, target)
    return listener


def _within_descriptor_limit(settings: Settings) -> Settings:
    """Raise the limit on open files as far as is allowed. A request takes two."""
    if sys.platform == "win32":
        return settings
    import resource

    reserve = SPARE_CONNECTIONS + _OTHER_DESCRIPTORS
    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    # A third each leaves room for stored uploads, and for idle connections to other upstreams.
    wanted = 3 * settings.max_connections + reserve
    if limit == resource.RLIM_INFINITY or limit >= wanted:
        return settings
    allowed = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, ceiling))
    except (ValueError, OSError):  # macOS has a lower ceiling than the one that it reports
        allowed = limit
    fitting = max(1, (allowed - reserve) // 2)
    if fitting >= settings.max_connections:
        return settings
    logger.warning("the limit of %d open files allows only %d connections", allowed, fitting)
    return replace(settings, max_connections=fitting)
