"""What a file says, and how to write lines that look like its own. The compiler judges every guess here."""
