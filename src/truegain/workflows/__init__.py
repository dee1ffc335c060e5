"""Each command as a plain function, for the command line and for notebooks alike."""
