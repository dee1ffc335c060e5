"""The `truegain` command. `commands` lists each function of `truegain.workflows` with its options.

Only `running` imports anything heavy, and it is loaded late, so that --help is quick.
"""
