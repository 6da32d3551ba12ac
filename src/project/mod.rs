//! The library's front door: one function per command.

mod load;
