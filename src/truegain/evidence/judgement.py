"""Moved to `truegain.workflows.judgement`."""

from truegain.workflows.judgement import judge

__all__ = ["judge"]
