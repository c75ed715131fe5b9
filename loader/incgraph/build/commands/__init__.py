"""Finds the compiler's call in a command line, and completes its arguments. Nothing is run.

For `cd out && ccache g++ @flags.rsp -c a.cc`, the steps are these:

1. `shell` takes the line apart into simple commands, with the help of `splitting`, and follows the `cd`.
2. `launchers` finds `g++` behind `ccache`.
3. `expansion` puts in the arguments from `flags.rsp`, which `option_files` reads, and parses the result. It
   gives one call for each of the command's `architectures`.

`incgraph.build.database` uses this folder, and `incgraph.build.system` its first steps for link commands.
"""
