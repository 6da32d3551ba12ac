//! Model files in: glTF, GLB and OBJ.
