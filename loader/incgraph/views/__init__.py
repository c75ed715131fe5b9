"""What people look at: reports as text, pictures, the report page, and Browser's files."""
