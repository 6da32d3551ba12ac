//! Checks a rig that came from a file, so that everything after can trust its indices.
