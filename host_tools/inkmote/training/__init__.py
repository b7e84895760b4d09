"""Labelled lines to float weights."""
