//! Holds outputs on disk until it is known that none of them would replace an input.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// A file with no name, so that a run that is interrupted leaves nothing behind.
pub(super) struct Spool(Mutex<File>);

/// Where some bytes are in a [`Spool`].
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    start: u64,
    length: usize,
}

impl Spool {
    /// On the disk that `place` is on if that can be, since the system's temporary folder may be in memory.
    pub fn near(place: &Path) -> io::Result<Self> {
        let folder = place.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        Ok(Self(Mutex::new(tempfile::tempfile_in(folder).or_else(|_| tempfile::tempfile())?)))
    }

    pub fn put(&self, bytes: &[u8]) -> io::Result<Ticket> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)?;
        Ok(Ticket { start, length: bytes.len() })
    }

    pub fn get(&self, Ticket { start, length }: Ticket) -> io::Result<Vec<u8>> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))?;
        let mut bytes = vec![0; length];
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
