"""Signatures by the (alpha, beta)-k-Feature Set problem (Gomez Ravetti and Moscato 2008)."""
