"""Runs jobs beside their fastest peers, checks that the answers agree, and prints the ratios."""

import ctypes
import importlib
import os

from command_line import argument_parser, chosen_jobs, print_table


def main() -> None:
    parser = argument_parser("tools/bench/run", __doc__)
    options = parser.parse_args()

    # Before numpy and JAX are loaded: one core each, and no grabbing of the GPU's memory.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ.update(XLA_PYTHON_CLIENT_PREALLOCATE="false")
    # The peers' temporary arrays are to be used again, and not mapped and faulted in each time.
    trim_threshold, mmap_threshold = -1, -3
    ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)
    ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
    names = (options.device, f"{options.device}_library", "variants", "everyday", "derivatives")
    of_one_core = ["resampling", "outside"] if options.device == "cpu" else []
    modules = map(importlib.import_module, [*names, *of_one_core])
    jobs = {job.__name__: job for module in modules for job in module.JOBS}
    print_table(options, [jobs[name] for name in chosen_jobs(parser, options.jobs, list(jobs))])


main()
