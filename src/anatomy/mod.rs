//! Parts, landmarks, and the edges of the lids and lips.
