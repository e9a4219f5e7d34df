def commands(group, prefix=""):
    """Every command of a command-line group, with its full name."""
    found = []
    for name, command in group.commands.items():
        found += commands(command, f"{name} ") if hasattr(command, "commands") else [(prefix + name, command)]
    return found
