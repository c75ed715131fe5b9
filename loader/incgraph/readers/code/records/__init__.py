"""Uses what a finished build recorded of its includes, in depfiles or in ninja's deps log.

A *record* lists the files that went into one object, but not which file included which. `reader` reads
records, `facts` states what they say by themselves, and `narrowing` uses them to cut a scan down to the files
that each translation unit really opened. `modules` follows the imports in GCC's depfiles.
"""
