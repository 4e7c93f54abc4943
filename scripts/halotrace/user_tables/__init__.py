"""The tables that users supply, in whatever format they come."""
