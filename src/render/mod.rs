//! Pictures of a rig, drawn on the CPU.
