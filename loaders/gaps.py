"""How files write a missing number."""

# For a whole cell, in any case. Both Python's and Arrow's regular expressions read it.
GAP = (
    "[-.?\u2013\u2014]+|#?n[/.]?a[.]?|<na>|-?nan|null|none|missing|filtered"
    "|#(div/0|value|num|ref)!|#name[?]|#nv|[+-]?inf(inity)?"
)
