"""Text and fonts to labelled line images."""
