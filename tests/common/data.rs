//! Finds the test data.

use std::path::{Path, PathBuf};

/// A file or folder of the test data, which must be there.
pub fn data(path: &str) -> PathBuf {
    let folder = std::env::var_os("RIGSMITH_TEST_DATA").expect("RIGSMITH_TEST_DATA is not set: see docs/testing.md");
    let path = Path::new(&folder).join(path);
    path.canonicalize().unwrap_or_else(|_| panic!("{} is missing: see docs/testing.md", path.display()))
}
