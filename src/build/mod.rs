//! Compiles rig text and a model into a rig.
