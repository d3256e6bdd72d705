//! `vgeo validate`.

use std::time::Duration;

use clap::Args;
use serde_json::{Value, json};
use vgeo_container::{Container, Defect, Location};
use vgeo_scene::path_of;

use crate::options::values;
use crate::output::Outcome;
use crate::text::{count, plain};

/// Check every rule of a container, and name the page, cluster and rule of each defect
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo validate statue.vgeo
  vgeo validate statue.vgeo --json")]
pub struct Validate {
    /// A container, by its path or an http(s) URL
    #[arg(value_name = "FILE.vgeo", value_parser = values::input())]
    file: Location,
    /// The longest wait for a server [default: 60, and longer while bytes arrive]
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    timeout: Option<Duration>,
}

impl Validate {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let container = if self.file.is_url() {
            Container::open_url(&self.file, self.timeout, &|| true)?
        } else {
            let path = path_of(self.file.public());
            vgeo_builder::refuse_lfs_pointer(&path)?;
            Container::open_path(&path)?
        };
        let defects: Vec<Defect> = container.validate()?;
        let listed = defects.iter().map(|Defect { page, cluster, rule, detail, .. }| {
            json!({ "page": page.map(|page| page.0), "cluster": cluster, "rule": rule, "detail": detail })
        });
        let pages: u64 = container.page_count().into();
        let json: Value = json!({ "valid": defects.is_empty(), "pages": pages, "defects": listed.collect::<Value>() });
        let Some(first) = defects.first() else {
            let text: String = format!("{} is valid; pages checked: {}\n", plain(self.file.public()), count(pages));
            return Ok(Outcome::new(json, text));
        };
        let text: String = defects.iter().map(|defect| plain(&defect.to_string()) + "\n").collect();
        let more: String = if defects.len() > 1 { format!("; and {} more", defects.len() - 1) } else { String::new() };
        Ok(Outcome::new(json, text).failing(Some(format!("{}: the container is damaged ({first}{more})", self.file))))
    }
}
