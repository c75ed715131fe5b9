"""What git knows: which files a range changes, what they held, and how often each file changes."""
