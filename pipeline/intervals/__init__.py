"""The intervals stage."""
