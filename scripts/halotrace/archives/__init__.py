"""Downloads from the public archives."""

CLIENT_VARIABLE = "HALOTRACE_ARCHIVE_CLIENT"
"""The environment variable that holds the config's ``archives.client``, as JSON."""
