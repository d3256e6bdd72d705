//! All that touches files. None of it runs on the UI thread, once the window is open.

mod folder;
mod jobs;
mod opened;
mod recovery;
mod remembered;
mod stamp;
mod typed;
mod watch;

pub use folder::{VIEWS, make_private, state_folder};
pub use jobs::{Purpose, Queue, Task, yield_to_panels};
pub use opened::{Opened, cut_as};
pub use recovery::{Orphan, Recovery, Unsaved};
pub use remembered::{Remembered, WindowPlace};
pub use stamp::{KnownFile, NotSaved, Stamp};
pub use typed::{inputs_of, is_one_of, scene_path};
pub use watch::{Watched, Watcher};
