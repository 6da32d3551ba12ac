//! Model files out: GLB and OBJ.
