"""Finding a cue design for a space, or proving that a family of cues holds none.

`task` defines the designs that are searched, and `search` runs one of two searches on a `budget`.

- `fastest` looks for few inputs. `planning` orders the questions, and `frequent_cues` gives them cues that
  `covering` finds. Both weigh forms by their `frequencies`.
- `smallest` looks for few cues among those that `families` lists. `existence` settles whether there is a
  design, `greedy` builds one, and `slots` looks for a smaller one. `discrimination` and `goal_choice` serve
  those three.

`writing` turns either's steps into a `Design`, `waits` times it, `finishing` proves and measures it, and
`baselines` says what to compare it with. The package `repair` starts from a design that its author wrote.
"""
