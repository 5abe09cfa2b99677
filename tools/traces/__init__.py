"""Public records of real CI load, as build histories."""
