"""Plays the instrument and three clients against the gateway: bench.py PTY PORT-FILE"""

import socket
import sys
import time
from pathlib import Path

pty, port_file = Path(sys.argv[1]), Path(sys.argv[2])
while not (port_file.exists() and port_file.read_text().endswith("\n")):
    time.sleep(0.01)

with open(pty, "r+b", buffering=0) as instrument:

    def ask(question: bytes) -> socket.socket:
        client = socket.create_connection(("127.0.0.1", int(port_file.read_text())), timeout=30)
        client.sendall(question)
        assert instrument.readline() == question
        return client

    first = ask(b"name?\n")
    instrument.write(b"meter\n")
    print("client 1 asked for the name, and got", first.recv(100))

    impatient = ask(b"volts?\n")
    impatient.shutdown(socket.SHUT_WR)
    impatient.recv(100)  # The gateway closes its side in turn.
    print("client 2 asked for volts, and left")

    third = ask(b"amps?\n")
    instrument.write(b"12 V\n")
    print("client 3 asked for amps, and got", third.recv(100))
    instrument.write(b"3 A\n")
    third.recv(100)  # The gateway fails, and so closes.
