//! A value that is made when it is first needed, by work that may itself be parallel.

use std::sync::OnceLock;

/// Makes the value outside the lock: a thread that waits inside a parallel loop may take up a job that wants it too.
pub(crate) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    match cell.get() {
        Some(value) => value,
        None => {
            let value = make();
            cell.get_or_init(|| value)
        }
    }
}
