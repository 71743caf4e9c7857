"""The bootstrap stage."""
