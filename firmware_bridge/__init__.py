"""Wire protocols, drivers, emulators, the run loop, logs, validation and Arduino firmware."""
