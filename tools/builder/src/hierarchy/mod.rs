//! Builds every mesh's DAG, a level at a time: group, simplify, cut into patches, and again until a root is left.

mod front;
pub(crate) mod saved;

use std::io;

use rayon::prelude::*;

use crate::error::Result;
use crate::group::{Job, process};
use crate::journal::Journal;
use crate::pages::Assembler;
use crate::pipeline::Context;
use crate::progress::SIMPLIFYING;
pub(crate) use front::{Front, Root};
use saved::FrontLog;

/// Groups for each thread between two hand-overs to the assembler, which takes them in order.
const GROUPS_AT_ONCE: usize = 96;

/// Hands every group of every mesh from level `first` on to the assembler, in an order that the number of threads does not
/// change. A `journal` has the fronts of that level, and is given all that follows.
pub(crate) fn build(
    context: &Context,
    mut fronts: Vec<Front>,
    first: u16,
    assembler: &mut Assembler,
    journal: Option<&Journal>,
) -> Result<()> {
    let work = assembler.triangles() + 2 * fronts.iter().map(Front::triangles).sum::<u64>();
    for level in first.. {
        if fronts.iter().all(|front| front.patches.is_empty()) {
            break;
        }
        let jobs = fronts.par_iter_mut().enumerate().map(|(mesh, front)| front.jobs(mesh, level, assembler));
        let mut jobs = jobs.collect::<io::Result<Vec<_>>>()?.into_iter().flatten().peekable();
        let mut log = journal.map(|journal| FrontLog::open(journal, level + 1)).transpose()?;
        while let Some(log) = log.as_mut().filter(|_| jobs.peek().is_some())
            && let Some((mesh, parents)) = log.replay(assembler)?
        {
            jobs.next();
            fronts[mesh].patches.extend(parents);
        }
        while jobs.peek().is_some() {
            context.reporter.report(SIMPLIFYING, assembler.triangles() as f32 / work as f32)?;
            let batch: Vec<Job> = jobs.by_ref().take(GROUPS_AT_ONCE * rayon::current_num_threads()).collect();
            let run = |job: Job| process(context, &fronts[job.mesh], assembler, job);
            for (group, mut parents) in
                batch.into_par_iter().with_max_len(1).map(run).collect::<io::Result<Vec<_>>>()?
            {
                let (mesh, child) = (group.mesh as usize, Some(assembler.add_group(group)?));
                parents.iter_mut().for_each(|patch| patch.child = child);
                log.as_mut().map_or(Ok(()), |log| log.keep(mesh, &mut parents))?;
                fronts[mesh].patches.extend(parents);
            }
        }
        fronts.iter_mut().try_for_each(Front::end_level)?;
        log.map_or(Ok(()), |log| log.close(&fronts, assembler))?;
    }
    Ok(())
}
