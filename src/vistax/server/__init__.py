"""The server of `vistax label`. It runs in the working directory."""
