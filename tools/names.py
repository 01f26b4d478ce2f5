"""Which global names a cell of code sets, and which it needs to find."""

import symtable


def names_of(source: str) -> tuple[set[str], set[str]]:
    top = symtable.symtable(source, "<cell>", "exec")
    bound = {s.get_name() for s in top.get_symbols() if s.is_assigned()}
    needed, scopes = set(), [top]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        needed |= {s.get_name() for s in scope.get_symbols() if s.is_global()}
    return bound, needed - bound
