"""Cards as HTML, in which a model's text runs nothing, loads nothing and hides nothing.

Every tag and attribute is ours. A text from which a library would drop anything is shown as it was written.
"""
