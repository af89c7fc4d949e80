"""The operations behind the commands. docs/python.md describes them."""
