"""Files that the project itself generates."""
