"""The built-in leaves. Each module here declares one, and is found without being listed."""
