//! Checks every rule of the format, beyond those that reading checks.
//!
//! Pages are read a batch at a time from the last, so that each group is known before its parents are met. Only a
//! small record of each group stays in memory.

mod cluster;
mod hierarchy;

use rayon::prelude::*;

use crate::{Cause, Container, ContainerError, Defect, PageId};
use hierarchy::Hierarchy;

/// Pages in memory at once: 16 MiB.
const BATCH_PAGES: usize = 256;
/// The validator stops once it has this many defects.
const MAX_DEFECTS: usize = 10_000;

impl Container {
    /// Reads every page and tile, and finds the defects, up to 10,000, in the order of their pages.
    pub fn validate(&self) -> Result<Vec<Defect>, ContainerError> {
        let (mut defects, tiles) = (Vec::new(), self.tile_count() as u32);
        for first in (0..tiles).step_by(BATCH_PAGES) {
            let read = |tile| or_defect(self.read_tiles(tile..tile + 1).swap_remove(0)).map(Result::err);
            let found: Result<Vec<_>, _> =
                (first..tiles.min(first + BATCH_PAGES as u32)).into_par_iter().map(read).collect();
            defects.extend(found?.into_iter().flatten());
            // A whole mip spoils each of its tiles alike.
            defects.dedup();
            defects.truncate(MAX_DEFECTS);
        }
        let mut hierarchy = Hierarchy::new(self);
        let ids: Vec<PageId> = (0..self.page_count()).rev().map(PageId).collect();
        for batch in ids.chunks(BATCH_PAGES) {
            let read =
                |&id: &PageId| Ok(or_defect(self.read_page(id))?.map(|page| (cluster::check_all(self, &page), page)));
            for page in batch.par_iter().map(read).collect::<Result<Vec<_>, ContainerError>>()? {
                match page {
                    Ok((found, page)) => {
                        defects.extend(found);
                        hierarchy.add(&page, &mut defects);
                    }
                    Err(defect) => defects.push(defect),
                }
            }
            if defects.len() >= MAX_DEFECTS {
                break;
            }
        }
        hierarchy.finish(&mut defects);
        defects.truncate(MAX_DEFECTS);
        defects.sort_by_key(|defect| (defect.page, defect.cluster));
        Ok(defects)
    }
}

/// Tells damage, which is a finding, from a failure to read, which ends the search.
fn or_defect<T>(result: Result<T, ContainerError>) -> Result<Result<T, Defect>, ContainerError> {
    match result {
        Err(ContainerError { cause: Cause::Damaged(defect), .. }) => Ok(Err(defect)),
        other => other.map(Ok),
    }
}

/// Collects the defects of one place.
struct Findings<'a> {
    defects: &'a mut Vec<Defect>,
    page: Option<PageId>,
    cluster: Option<u16>,
}

impl Findings<'_> {
    fn require(&mut self, holds: bool, rule: &'static str, detail: impl std::fmt::Display) {
        if !holds {
            self.defects.push(Defect { page: self.page, cluster: self.cluster, rule, detail: detail.to_string() });
        }
    }
}
