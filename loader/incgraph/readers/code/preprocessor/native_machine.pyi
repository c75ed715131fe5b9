from incgraph.readers.code.preprocessor.machine import Machine as Machine
