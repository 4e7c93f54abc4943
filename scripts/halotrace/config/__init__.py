"""The workflow's settings: their models, and the check that runs before any job."""
