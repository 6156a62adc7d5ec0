"""Every loop over an input's bytes. `reader.py` gives their order.

These files are compiled into `loops` as one text (see setup.py), so no two may define the same name, and they
import other modules by their full names. Arithmetic stands in for a branch that the processor could not predict,
or that would keep the compiler from vectorising a loop.
"""
