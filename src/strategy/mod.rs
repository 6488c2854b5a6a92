//! Built-in players and the solver. No I/O.
