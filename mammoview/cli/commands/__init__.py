"""One module a command. Each imports heavy libraries inside `run`, so that its help comes at once."""
