# The C++ class has the interface of its Python twin.
from incgraph.preprocess.interpreter.machine import Machine as Machine
