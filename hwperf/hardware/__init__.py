"""Descriptions of chips (specs): their schema, and how to find, load and change them."""
