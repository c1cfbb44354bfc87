"""Holds the tank's level at 1 m. Prints its port, then answers each level with a valve setting."""

import socket

with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
    link.bind(("127.0.0.1", 0))
    print(link.getsockname()[1], flush=True)
    while True:
        level, plant = link.recvfrom(64)
        valve = 0.25 + 3 * (1.0 - float(level))
        link.sendto(str(valve).encode(), plant)
