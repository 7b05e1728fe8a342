"""The native protocol, as docs/protocol.md describes it: its codec and its host driver."""
