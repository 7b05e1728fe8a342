"""A Roomba, from its wheels to the bytes on its serial port."""
