"""Independent jobs, or one data-parallel run: in this process, on local processes, or on Ray."""
