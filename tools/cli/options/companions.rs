//! Which of the files that a mesh names may be packed for sharing.

use std::path::PathBuf;

use clap::Args;
use vgeo_builder::Allowed;

use super::values;

#[derive(Args)]
pub struct CompanionArgs {
    /// Also pack what a mesh names in this folder or file; by default only its own folder's, and textures beside that
    #[arg(long, value_name = "PATH", value_parser = values::path())]
    allow_files_from: Vec<PathBuf>,
}

impl CompanionArgs {
    pub fn allowed(&self) -> Allowed {
        Allowed::Beside(self.allow_files_from.clone())
    }
}
