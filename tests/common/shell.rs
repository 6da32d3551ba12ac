//! Runs a line as a user types it.

use std::env::{join_paths, split_paths, var_os};
use std::path::Path;
use std::process::Command;

/// Bash in `folder`, with our program first on its path.
pub fn bash(folder: &Path, script: &str) -> Command {
    let ours = Path::new(env!("CARGO_BIN_EXE_rigsmith")).parent().unwrap().to_owned();
    let path = join_paths([ours].into_iter().chain(split_paths(&var_os("PATH").unwrap_or_default()))).unwrap();
    let mut command = Command::new("bash");
    command.current_dir(folder).env("PATH", path).args(["-c", script]);
    command
}
