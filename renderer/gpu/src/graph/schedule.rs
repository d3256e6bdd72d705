//! Puts each command in the earliest level that its resources allow. The commands of a level need no barrier between
//! them, so a frame has one barrier for each level, whatever order its passes were added in.

use std::collections::HashMap;
use std::ops::Range;

use crate::Access;

/// A command's use of a resource.
#[derive(Clone, Debug)]
pub(super) struct Touch {
    pub resource: u64,
    pub access: Access,
    /// The bytes that a copy writes. Copies to different bytes can share a level.
    pub bytes: Option<Range<u64>>,
}

/// For each kind of access to a resource, the first level after the last such access.
#[derive(Clone, Default)]
struct Hazards {
    read: u32,
    atomic: u32,
    write: u32,
    /// Spans all that the last level of writes wrote, if it was all copies.
    written: Option<Range<u64>>,
}

#[derive(Default)]
pub(super) struct Schedule {
    hazards: HashMap<u64, Hazards>,
}

impl Schedule {
    /// Gives the level of a command that comes after all those placed so far.
    pub fn place(&mut self, touches: &[Touch]) -> u32 {
        let earliest = |touch: &Touch| self.hazards.get(&touch.resource).map_or(0, |hazards| hazards.earliest(touch));
        let level = touches.iter().map(earliest).max().unwrap_or(0);
        for touch in touches {
            self.hazards.entry(touch.resource).or_default().add(touch, level + 1);
        }
        level
    }

    pub fn clear(&mut self) {
        self.hazards.clear();
    }
}

impl Hazards {
    fn earliest(&self, touch: &Touch) -> u32 {
        let spans = self.written.as_ref().zip(touch.bytes.as_ref());
        let is_apart = spans.is_some_and(|(old, new)| old.end <= new.start || new.end <= old.start);
        match touch.access {
            Access::Read => self.write.max(self.atomic),
            Access::Atomic => self.write.max(self.read),
            Access::Write => (self.write - u32::from(is_apart)).max(self.read).max(self.atomic),
        }
    }

    fn add(&mut self, touch: &Touch, next: u32) {
        match touch.access {
            Access::Read => self.read = self.read.max(next),
            Access::Atomic => self.atomic = self.atomic.max(next),
            Access::Write if next > self.write => (self.write, self.written) = (next, touch.bytes.clone()),
            Access::Write => {
                let spans = self.written.take().zip(touch.bytes.as_ref());
                self.written = spans.map(|(old, new)| old.start.min(new.start)..old.end.max(new.end));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conflict(one: &Touch, other: &Touch) -> bool {
        let commute = one.access == other.access && one.access != Access::Write;
        let spans = one.bytes.clone().zip(other.bytes.clone());
        let apart = spans.is_some_and(|(mut one, other)| !one.any(|byte| other.contains(&byte)));
        one.resource == other.resource && !commute && !apart
    }

    fn touch(resource: u64, access: Access) -> Touch {
        Touch { resource, access, bytes: None }
    }

    #[test]
    fn a_barrier_lies_between_any_two_commands_that_conflict() {
        let mut rng = fastrand::Rng::with_seed(13);
        for _ in 0..500 {
            let (mut schedule, mut placed) = (Schedule::default(), Vec::<(Vec<Touch>, u32)>::new());
            for _ in 0..24 {
                let any = |_| {
                    let (start, access) = (rng.u64(..8), [Access::Read, Access::Atomic, Access::Write][rng.usize(..3)]);
                    let bytes = (access == Access::Write && rng.bool()).then(|| start..start + rng.u64(1..3));
                    Touch { resource: rng.u64(..6), access, bytes }
                };
                let touches: Vec<_> = (0..1 + placed.len() % 3).map(any).collect();
                let level = schedule.place(&touches);
                for (earlier, its_level) in &placed {
                    let conflicts = earlier.iter().any(|one| touches.iter().any(|other| conflict(one, other)));
                    assert!(!conflicts || *its_level < level, "{earlier:?} then {touches:?}");
                }
                placed.push((touches, level));
            }
        }
    }

    #[test]
    fn independent_commands_share_a_level() {
        let mut schedule = Schedule::default();
        let copy = |bytes| vec![Touch { resource: 0, access: Access::Write, bytes: Some(bytes) }];
        let commands = [
            copy(0..4),
            copy(4..8),
            vec![touch(0, Access::Read), touch(1, Access::Atomic)],
            vec![touch(0, Access::Read), touch(1, Access::Atomic)],
            vec![touch(1, Access::Read)],
            vec![touch(2, Access::Write)],
        ];
        assert_eq!(commands.map(|touches| schedule.place(&touches)), [0, 0, 1, 1, 2, 0]);
    }
}
