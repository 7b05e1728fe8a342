"""Run logs in MCAP, as docs/logs.md describes them."""
