"""One summary of any result, rendered as text, JSON, Markdown or HTML.

`render` lays out a `truegain.Summary`, with `charts` for its pictures and `shells` for its command.
Each result words its own summary; what needs more than the result is added here.
"""
