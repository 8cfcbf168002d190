"""CHEER and the event detector."""
