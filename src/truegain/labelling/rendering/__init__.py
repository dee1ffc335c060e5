"""Cards as HTML, in which a model's text runs nothing, loads nothing and hides nothing.

Every tag and attribute is ours. Whatever a library would drop from a text, that text is shown as it was written.
"""
