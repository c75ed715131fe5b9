"""What a build system knows beyond the compile commands: links, tests, generators and times."""
