//! A growing array in bounded memory, for the vertex data that faces index in any order.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use bytemuck::Pod;

use crate::error::{Fault, Result};

/// Items that move to and from the disk together: few, since a scan's faces jump about.
const BLOCK_ITEMS: usize = 128;
/// The most memory that one table takes.
const MEMORY_BYTES: usize = 96 << 20;

struct Block<T> {
    number: usize,
    is_changed: bool,
    items: Box<[T; BLOCK_ITEMS]>,
}

/// Block `n` is held at `n % capacity`. One that must make room goes to a temporary file.
pub(crate) struct Table<T> {
    blocks: Vec<Block<T>>,
    capacity: usize,
    length: usize,
    spill: Option<File>,
}

impl<T: Pod> Table<T> {
    pub fn new() -> Self {
        Self::within(MEMORY_BYTES)
    }

    fn within(memory_bytes: usize) -> Self {
        Self { blocks: Vec::new(), capacity: memory_bytes / size_of::<[T; BLOCK_ITEMS]>(), length: 0, spill: None }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn push(&mut self, item: T) -> Result<()> {
        self.set(self.length, item)?;
        self.length += 1;
        Ok(())
    }

    pub fn get(&mut self, index: usize) -> Result<T> {
        Ok(self.block(index / BLOCK_ITEMS)?.items[index % BLOCK_ITEMS])
    }

    pub fn set(&mut self, index: usize, item: T) -> Result<()> {
        let block = self.block(index / BLOCK_ITEMS)?;
        block.items[index % BLOCK_ITEMS] = item;
        block.is_changed = true;
        Ok(())
    }

    fn block(&mut self, number: usize) -> Result<&mut Block<T>> {
        let place = if number < self.capacity { number } else { number % self.capacity };
        if place == self.blocks.len() {
            self.blocks.push(Block { number, is_changed: false, items: Box::new([T::zeroed(); BLOCK_ITEMS]) });
        } else if self.blocks[place].number != number {
            self.exchange(place, number).map_err(Fault::stopped)?;
        }
        Ok(&mut self.blocks[place])
    }

    #[cold]
    fn exchange(&mut self, place: usize, number: usize) -> io::Result<()> {
        let file = match &mut self.spill {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let start = |number: usize| SeekFrom::Start(number as u64 * size_of::<[T; BLOCK_ITEMS]>() as u64);
        let block = &mut self.blocks[place];
        if std::mem::take(&mut block.is_changed) {
            file.seek(start(block.number))?;
            file.write_all(bytemuck::cast_slice(&block.items[..]))?;
        }
        if number * BLOCK_ITEMS < self.length {
            file.seek(start(number))?;
            file.read_exact(bytemuck::cast_slice_mut(&mut block.items[..]))?;
        }
        block.number = number;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_larger_than_its_memory_behaves_as_a_vector() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut table, mut plain) = (Table::<u64>::within(3 * 8 * BLOCK_ITEMS), Vec::new());
        for _ in 0..20 * BLOCK_ITEMS {
            plain.push(random.u64(..));
            table.push(plain[plain.len() - 1]).unwrap();
            let (changed, read) = (random.usize(..plain.len()), random.usize(..plain.len()));
            plain[changed] = random.u64(..);
            table.set(changed, plain[changed]).unwrap();
            assert_eq!(table.get(read).unwrap(), plain[read]);
        }
        assert_eq!(table.blocks.len(), 3);
    }
}
