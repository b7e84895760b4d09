"""The studio: a page in the browser over the Python API. docs/studio.md describes it."""
