"""The server's operations, each written once for the blocking and the asynchronous client.

Most are in `generated.py`. The other modules hold the few that are written by hand.
"""
