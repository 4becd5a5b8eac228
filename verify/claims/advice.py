"""Rewords advice about the options of a command as advice about the keys of a claim."""

import json
import re
import shlex
from collections.abc import Collection

# An option has a value where a message says to type it and the clause ends with it: "give --format colag."
_OPTION = re.compile(
    r"""(?P<verb>\b(?:[Gg]ive|[Aa]dd|[Uu]se|with|like|out)\ )?
    (?<![^\s(])--(?P<name>[a-z][a-z-]*)
    (?(verb)(?:\ (?P<value>(?:'[^']*'|"'")+|[^\s'"\\]+?)(?=[.,;](?:\s|$)|$))?)""",
    re.VERBOSE,
)


def with_keys(message: str, keys: Collection[str]) -> str:
    """A message in which each option that is also one of these keys is written as that key.

    >>> print(with_keys("It is not one that --parameters lists. Give --parameters 'a b,c'.", ["parameters"]))
    It is not one that `parameters` lists. Give parameters = "a b,c".
    """

    def reworded(found: re.Match[str]) -> str:
        key, verb = found["name"].replace("-", "_"), found["verb"] or ""
        if key not in keys:
            return found[0]
        if found["value"] is None:
            return f"{verb}`{key}`"
        return f"{verb}{key} = {json.dumps(shlex.split(found['value'])[0], ensure_ascii=False)}"

    return _OPTION.sub(reworded, message)
