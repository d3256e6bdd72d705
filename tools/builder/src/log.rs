//! A file of records, which are written once and can be read again by a later process.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::xxh3_64;

use crate::store::{Blob, seek};

/// A record's length and its hash.
const HEAD_BYTES: usize = 16;

/// Reading and appending share one place in the file. The first append drops all that lies after it.
pub(crate) struct Log {
    file: Arc<Mutex<File>>,
    place: u64,
    /// Of what was there before, while any of it lies ahead.
    old_length: u64,
}

impl Log {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { old_length: file.metadata()?.len(), file: Arc::new(Mutex::new(file)), place: 0 })
    }

    /// The next record, with where it starts. Nothing at the end, or where a kill or a failing disk has broken one.
    pub fn next(&mut self) -> io::Result<Option<(u64, Vec<u8>)>> {
        let start = self.place + HEAD_BYTES as u64;
        if start > self.old_length {
            return Ok(None);
        }
        let [length, hash]: [u64; 2] = bytemuck::pod_read_unaligned(&self.read(self.place, HEAD_BYTES)?);
        if length > self.old_length - start {
            return Ok(None);
        }
        let record = self.read(start, length as usize)?;
        if xxh3_64(&record) != hash {
            return Ok(None);
        }
        self.place = start + length;
        Ok(Some((start, record)))
    }

    /// Goes back to before the record that starts here.
    pub fn unread(&mut self, start: u64) {
        self.place = start - HEAD_BYTES as u64;
    }

    /// Goes back to before all records.
    pub fn rewind(&mut self) {
        self.place = 0;
    }

    /// Returns where the record starts.
    pub fn append(&mut self, record: &[u8]) -> io::Result<u64> {
        let mut file = seek(&self.file, self.place)?;
        if std::mem::take(&mut self.old_length) > self.place {
            file.set_len(self.place)?;
        }
        file.write_all(&[bytemuck::bytes_of(&[record.len() as u64, xxh3_64(record)]), record].concat())?;
        self.place += (HEAD_BYTES + record.len()) as u64;
        Ok(self.place - record.len() as u64)
    }

    pub fn read(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        seek(&self.file, offset)?.read_exact(&mut bytes).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => io::Error::other("one of its temporary files was cut short"),
            _ => error,
        })?;
        Ok(bytes)
    }

    /// Part of a record, which stays readable for as long as the blob lives.
    pub fn blob(&self, offset: u64, length: usize) -> Blob {
        Blob::Disk { file: self.file.clone(), offset, length }
    }
}
