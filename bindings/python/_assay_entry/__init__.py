"""The entry points of a wheel. They lie outside `assay`, so that loading them imports no NumPy or engine.

pytest loads its plug-ins for every suite, and before a conftest.py can set such things as OMP_NUM_THREADS.
"""
