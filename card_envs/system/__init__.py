"""What the package needs of its process: files, signals, threads and imports."""
