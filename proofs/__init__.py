"""The checked claims, cue designs and theorems that ship with the product."""
