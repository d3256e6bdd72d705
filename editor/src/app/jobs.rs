//! The threads that work for the editor, and the messages in which they answer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use egui::Context;
use vgeo_container::Container;
use vgeo_measure::MeasureError;

use super::arriving::Arrived;
use super::loading::Loaded;
use super::measuring::Measured;
use super::recovering::Recovered;
use super::saving::Saved;
use crate::files::{Queue, Task, Watched, yield_to_panels};
use crate::inspect::{Inspection, Subject};
use crate::render::Event;
use crate::state::{Severity, State};

/// Builds come after the panels and the picture.
const NICENESS: i32 = 10;
/// How long closing waits for cancelled jobs to remove their temporary files.
const GRACE: Duration = Duration::from_secs(3);
const BUG: &str = "a job met a bug, and was given up";

/// All that another thread can tell the editor.
pub enum Message {
    Say(Severity, String),
    /// From the render thread that was started as this one in turn.
    Renderer {
        generation: u32,
        event: Event,
    },
    FileChanged(Watched),
    Loaded(Ended<Loaded>),
    Arrived(Arrived),
    Measured(Box<Ended<Measured>>),
    Saved(Saved),
    Recovered(Recovered),
    /// A command line, whose scene has been written.
    Copied(String),
    Inspected(Option<Arc<Inspection>>),
    /// A click with the ruler, whose part is now known.
    Pinned {
        subject: Box<Subject>,
        seconds: f64,
    },
    Validated(Weak<Container>, Vec<String>),
}

/// A thread's way to the editor.
#[derive(Clone)]
pub struct Post {
    messages: Sender<Message>,
    context: Context,
}

impl Post {
    pub fn send(&self, message: Message) {
        // Nobody is left to tell once the editor has closed.
        _ = self.messages.send(message);
        self.context.request_repaint();
    }
}

/// A task, with what came of it.
pub struct Ended<T> {
    task: Arc<Task>,
    result: Result<T, MeasureError>,
}

impl<T> Ended<T> {
    /// Takes the task off the status bar. One that was cancelled has no result, even if it got to its end.
    pub fn result(self, state: &mut State) -> Result<T, MeasureError> {
        state.tasks.retain(|other| !Arc::ptr_eq(other, &self.task));
        if self.task.is_cancelled() { Err(MeasureError::Cancelled) } else { self.result }
    }

    /// Whether its scene has gone.
    pub fn is_replaced(&self) -> bool {
        self.task.has_given_way()
    }

    /// As [`Self::result`], but a failure is shown.
    pub fn success(self, state: &mut State) -> Option<T> {
        match self.result(state) {
            Ok(result) => return Some(result),
            Err(MeasureError::Cancelled) => {}
            Err(error) => state.say(Severity::Error, error.to_string()),
        }
        None
    }
}

pub struct Jobs {
    post: Post,
    inbox: Receiver<Message>,
    threads: Vec<JoinHandle<()>>,
    disk: Queue,
}

impl Jobs {
    pub fn new(context: &Context) -> Self {
        let (messages, inbox) = channel();
        Self { post: Post { messages, context: context.clone() }, inbox, threads: Vec::new(), disk: Queue::start() }
    }

    pub fn post(&self) -> Post {
        self.post.clone()
    }

    pub fn next_message(&self) -> Option<Message> {
        self.inbox.try_recv().ok()
    }

    /// Runs a job on a thread of its own.
    pub fn spawn(&mut self, job: impl FnOnce() -> Option<Message> + Send + 'static) {
        let post = self.post();
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.push(std::thread::spawn(move || {
            yield_to_panels(NICENESS);
            let answer = catch_unwind(AssertUnwindSafe(job));
            let answer = answer.unwrap_or_else(|_| Some(Message::Say(Severity::Error, BUG.to_owned())));
            answer.into_iter().for_each(|message| post.send(message));
        }));
    }

    /// The same for a job that shows its progress and can be cancelled. It cancels any other task of its purpose.
    pub fn start<T>(
        &mut self,
        state: &mut State,
        task: Task,
        job: impl FnOnce(&Task) -> Result<T, MeasureError> + Send + 'static,
        message: impl FnOnce(Ended<T>) -> Message + Send + 'static,
    ) {
        let task = Arc::new(task);
        let replaced = state.tasks.iter().filter(|other| task.purpose.is_some() && other.purpose == task.purpose);
        replaced.for_each(|other| other.cancel());
        state.tasks.push(task.clone());
        self.spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| job(&task)));
            let result = result.unwrap_or_else(|_| Err(MeasureError::Impossible(BUG.to_owned())));
            Some(message(Ended { task, result }))
        });
    }

    /// Runs a job that writes, after all such that were given before it.
    pub fn write(&self, job: impl FnOnce() -> Option<Message> + Send + 'static) {
        let post = self.post();
        self.disk.push(move || job().into_iter().for_each(|message| post.send(message)));
    }

    pub fn wait_for_writes(&mut self) {
        self.disk = Queue::start();
    }
}

impl Drop for Jobs {
    /// Writes are waited for. A job that waits on a server is left behind.
    fn drop(&mut self) {
        let began = Instant::now();
        while !self.threads.iter().all(JoinHandle::is_finished) && began.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
