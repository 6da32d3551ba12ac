//! Searches the poses of a rig for clashes.
