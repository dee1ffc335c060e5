"""Paired comparisons of scores that are taken as true."""
