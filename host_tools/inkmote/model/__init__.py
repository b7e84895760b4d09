"""Model folders, and their export to firmware."""
