//! A list of objects that is cheap to copy, and whose copies are cheap to compare.

use std::sync::Arc;

use vgeo_scene::Object;

/// Objects that are copied together when one of them changes.
const RUN: usize = 256;

type Run = Arc<Vec<Option<Arc<Object>>>>;

/// Names an object of a document. It stays the same through edits, undoing and redoing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub usize);

/// Copies share every run that neither has changed.
#[derive(Clone, Debug, Default)]
pub struct Objects {
    runs: Arc<Vec<Run>>,
    count: usize,
}

impl Objects {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The key that the next object will get.
    pub fn next_key(&self) -> Key {
        Key(self.runs.last().map_or(0, |last| (self.runs.len() - 1) * RUN + last.len()))
    }

    pub fn get(&self, Key(index): Key) -> Option<&Object> {
        self.runs.get(index / RUN)?.get(index % RUN)?.as_deref()
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut Object> {
        self.slot(key)?.as_mut().map(Arc::make_mut)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &Object)> {
        let slots = self.runs.iter().flat_map(|run| run.iter()).enumerate();
        slots.filter_map(|(index, slot)| Some((Key(index), slot.as_deref()?)))
    }

    pub fn push(&mut self, object: Object) {
        let runs: &mut Vec<Run> = Arc::make_mut(&mut self.runs);
        match runs.last_mut().filter(|last| last.len() < RUN) {
            Some(last) => Arc::make_mut(last).push(Some(Arc::new(object))),
            None => runs.push(Arc::new(vec![Some(Arc::new(object))])),
        }
        self.count += 1;
    }

    pub fn remove(&mut self, key: Key) {
        if self.slot(key).and_then(Option::take).is_some() {
            self.count -= 1;
        }
    }

    /// Whether one is an unchanged copy of the other.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.runs, &other.runs)
    }

    /// The keys whose objects differ, or are in one list only.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Key> + 'a {
        let runs: usize = if self.is_same(other) { 0 } else { self.runs.len().max(other.runs.len()) };
        let changed =
            (0..runs).filter(|&run| self.runs.get(run).map(Arc::as_ptr) != other.runs.get(run).map(Arc::as_ptr));
        changed.flat_map(|run| run * RUN..(run + 1) * RUN).map(Key).filter(|&key| self.get(key) != other.get(key))
    }

    fn slot(&mut self, key: Key) -> Option<&mut Option<Arc<Object>>> {
        self.get(key)?;
        Some(&mut Arc::make_mut(&mut Arc::make_mut(&mut self.runs)[key.0 / RUN])[key.0 % RUN])
    }
}

impl PartialEq for Objects {
    fn eq(&self, other: &Self) -> bool {
        self.differences(other).next().is_none()
    }
}

impl FromIterator<Object> for Objects {
    fn from_iter<T: IntoIterator<Item = Object>>(objects: T) -> Self {
        let mut all: Self = Self::default();
        objects.into_iter().for_each(|object| all.push(object));
        all
    }
}
