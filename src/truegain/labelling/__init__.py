"""Getting an audit's labels from people, who never learn whose answer is whose.

`desk` deals tasks and takes answers. `blinding` shuffles a task's answers, and `cards` masks them
and lays them out, for the page (`rendering`, `app`, `serving`) and for spreadsheets.
`demo` is a made-up example.
"""
