from incgraph.preprocess.interpreter.machine import Machine as Machine
