"""Superset's settings for `make test-superset`."""
import os
import sys

SECRET_KEY = os.environ["TEST_SECRET_KEY"]
# The test's client has a token and no cookies.
WTF_CSRF_ENABLED = False


def stay_on_loopback(event, args):
    """Notes each host that Superset turns to, and refuses all but loopback."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    with open(os.path.join(os.environ["SUPERSET_HOME"], "hosts"), "a") as hosts:
        print(host, file=hosts)
    if host != "127.0.0.1":
        raise OSError(f"{host} is not loopback")


sys.addaudithook(stay_on_loopback)
