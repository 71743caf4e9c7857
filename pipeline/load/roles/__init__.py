"""The role of each column: as the manifest names it, or by a convention."""
