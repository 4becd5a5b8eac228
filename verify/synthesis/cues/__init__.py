"""Finding a cue design for a space, or proving that a family of cues holds none.

`families` lists the cues and `task` defines the designs that are searched. `existence` settles whether
there is one, `greedy` builds one, `slots` looks for a smaller one, and `search` runs them in that order.
`discrimination` and `goal_choice` serve those three, and `writing` turns the result into a `Design`.
"""
