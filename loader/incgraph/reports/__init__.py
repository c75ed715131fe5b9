"""The answers. Each report is a function from a `Subject` to a `Report`."""
