"""Each command's options, declared once. The command line imports them all, so they import nothing heavy."""
