"""How results are shown: the answer, one table, the cautions, the next command, and a notebook's figures."""
