"""The `permitwork` in a job's folder: hands its arguments to the harness, and prints the reply."""

import json
import socket
import sys

address, job, *command = sys.argv[1:]
request = {"job": job, "command": [sys.stdin.read() if word == "-" else word for word in command]}
with socket.socket(socket.AF_UNIX) as harness:
    try:
        harness.connect(address)
    except OSError:
        sys.exit("The evaluation is not being served.")
    harness.sendall(json.dumps(request).encode() + b"\n")
    reply = json.load(harness.makefile())
sys.stdout.write(reply["output"])
sys.exit(reply["status"])
