"""Values that can be trusted: the fields file, and watching a camera by it."""
