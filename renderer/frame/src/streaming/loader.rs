//! The threads that fetch, decode and check pages and tiles.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use vgeo_container::{Container, ContainerError, Page, PageId};
use vgeo_scene::ModelId;

use super::textures::{PackedTile, TexelFormat};

/// The most neighbouring pages or tiles that one worker takes at once.
const MAX_JOINED: usize = 16;

/// One part of a container.
#[derive(Clone)]
pub(crate) struct Request<P> {
    pub model: ModelId,
    pub container: Arc<Container>,
    pub part: P,
}

pub(crate) type Loaded<P, T> = (Request<P>, Result<T, ContainerError>);

#[derive(Default)]
pub(crate) struct Work {
    /// Most urgent first. What is taken out again before a worker reaches it is cancelled.
    pub pages: VecDeque<Request<PageId>>,
    pub tiles: VecDeque<Request<(u32, TexelFormat)>>,
    pub loaded_pages: Vec<Loaded<PageId, Page>>,
    pub loaded_tiles: Vec<Loaded<(u32, TexelFormat), PackedTile>>,
    /// Pages and tiles take turns.
    is_turn_of_tiles: bool,
    running: usize,
    limit: usize,
    closed: bool,
}

impl Work {
    fn waiting(&self) -> usize {
        self.pages.len() + self.tiles.len()
    }

    /// The most urgent page, with the waiting pages that lie next to it in the file.
    fn take_run(&mut self) -> Vec<Request<PageId>> {
        let mut run: Vec<Request<PageId>> = self.pages.pop_front().into_iter().collect();
        while (1..MAX_JOINED).contains(&run.len()) {
            let (first, last): (&Request<PageId>, PageId) = (&run[0], run[run.len() - 1].part);
            let adjoins = |other: &Request<PageId>| {
                other.model == first.model && (other.part.0 + 1 == first.part.0 || other.part.0 == last.0 + 1)
            };
            let Some(next) = self.pages.iter().position(adjoins).and_then(|at| self.pages.remove(at)) else { break };
            run.insert(if next.part < last { 0 } else { run.len() }, next);
        }
        run
    }

    /// The most urgent tile, with those after it that follow it in the file too.
    fn take_tiles(&mut self) -> Vec<Request<(u32, TexelFormat)>> {
        let follows = |(one, next): &(&Request<(u32, _)>, &Request<(u32, _)>)| {
            one.model == next.model && one.part.0 + 1 == next.part.0
        };
        let joined = self.tiles.iter().zip(self.tiles.iter().skip(1)).take(MAX_JOINED - 1).take_while(follows).count();
        self.tiles.drain(..=joined).collect()
    }
}

#[derive(Default)]
struct Shared {
    work: Mutex<Work>,
    asked: Condvar,
    answered: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self) {
        loop {
            let has_to_wait = |work: &mut Work| !work.closed && (work.waiting() == 0 || work.running >= work.limit);
            let mut work = self.asked.wait_while(self.lock(), has_to_wait).unwrap_or_else(PoisonError::into_inner);
            if work.closed {
                return;
            }
            work.running += 1;
            work.is_turn_of_tiles = !work.tiles.is_empty() && (work.pages.is_empty() || !work.is_turn_of_tiles);
            if work.is_turn_of_tiles {
                let run = work.take_tiles();
                drop(work);
                let tiles = run[0].container.read_tiles(run[0].part.0..run[0].part.0 + run.len() as u32);
                let packed: Vec<_> =
                    run.iter().zip(tiles).map(|(it, tile)| tile.map(|tile| it.part.1.pack(tile))).collect();
                work = self.lock();
                work.loaded_tiles.extend(run.into_iter().zip(packed));
            } else {
                let run: Vec<Request<PageId>> = work.take_run();
                drop(work);
                let pages =
                    run[0].container.read_pages(&run.iter().map(|request| request.part).collect::<Vec<PageId>>());
                work = self.lock();
                work.loaded_pages.extend(run.into_iter().zip(pages));
            }
            work.running -= 1;
            self.answered.notify_all();
        }
    }
}

#[derive(Default)]
pub(crate) struct Loader {
    shared: Arc<Shared>,
    threads: usize,
}

impl Loader {
    pub fn work(&self) -> MutexGuard<'_, Work> {
        self.shared.lock()
    }

    /// Starts on what has been queued, with at most `limit` reads at once. Gives how many are running.
    pub fn start(&mut self, limit: usize) -> usize {
        let mut work = self.shared.lock();
        work.limit = limit;
        while self.threads < limit.min(work.running + work.waiting()) {
            let shared: Arc<Shared> = self.shared.clone();
            if std::thread::Builder::new().name("vgeo loader".into()).spawn(move || shared.serve()).is_err() {
                break;
            }
            self.threads += 1;
        }
        if work.waiting() > 0 {
            self.shared.asked.notify_all();
        }
        work.running
    }

    /// Waits until something has been loaded, or with `for_all` until everything has. False if no load was out.
    pub fn wait(&self, timeout: Duration, for_all: bool) -> bool {
        let has_answer = |work: &Work| !work.loaded_pages.is_empty() || !work.loaded_tiles.is_empty();
        let is_out = |work: &mut Work| work.running + work.waiting() > 0 && (for_all || !has_answer(work));
        let mut work = self.work();
        let was_busy: bool = is_out(&mut work) || has_answer(&work);
        drop(self.shared.answered.wait_timeout_while(work, timeout, is_out));
        was_busy
    }
}

impl Drop for Loader {
    /// The workers are not waited for, since one may be waiting on a server.
    fn drop(&mut self) {
        self.work().closed = true;
        self.shared.asked.notify_all();
    }
}
