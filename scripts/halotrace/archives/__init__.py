"""Downloads from the public archives."""
