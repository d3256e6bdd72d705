//! What a renderer must upload again.

/// The indices whose entries changed or were freed, ascending and without repeats.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Into [`World::instances`](super::World::instances).
    pub instances: Vec<u32>,
    /// Into [`World::blocks`](super::World::blocks).
    pub blocks: Vec<u32>,
    /// Of objects that came or went, or whose [`Rules`](super::Rules) changed.
    pub objects: Vec<u32>,
}

/// A set of indices that costs what it holds to empty.
#[derive(Default)]
pub(super) struct Marks {
    marked: Vec<bool>,
    list: Vec<u32>,
}

impl Marks {
    pub(super) fn mark(&mut self, index: u32) {
        if self.marked.len() <= index as usize {
            self.marked.resize(index as usize + 1, false);
        }
        if !std::mem::replace(&mut self.marked[index as usize], true) {
            self.list.push(index);
        }
    }

    pub(super) fn pop(&mut self) -> Option<u32> {
        self.list.pop().inspect(|&index| self.marked[index as usize] = false)
    }

    pub(super) fn take(&mut self, into: &mut Vec<u32>) {
        into.clear();
        std::mem::swap(into, &mut self.list);
        into.sort_unstable();
        into.iter().for_each(|&index| self.marked[index as usize] = false);
    }
}
