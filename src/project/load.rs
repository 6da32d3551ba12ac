//! Turns an input into a rig.
