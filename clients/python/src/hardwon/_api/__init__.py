"""The server's operations, each written once for the blocking and the asynchronous client."""
