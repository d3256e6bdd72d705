//! Keeps, in one buffer, the mips of all textures that fit the budget. They load coarsest first.

use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;
use std::time::Instant;

use vgeo_container::TextureInfo;
use vgeo_gpu::{Buffer, GpuError, Graph, Location};
use vgeo_scene::ModelId;
use vgeo_shaders::glsl::Array;
use vgeo_shaders::layout::Texture;

use crate::scene::models::Models;
use crate::scene::store::Store;
use crate::streaming::faults::{Backlog, Failure, Messages};
use crate::streaming::loader::{Request, Work};

/// Mips stop being asked for while this many bytes of them are being read or waiting to go up.
const MAX_BYTES_UNDER_WAY: u64 = 32 << 20;

/// A mip's bytes, model, texture and level, so that the smallest sort first.
type Key = (u64, ModelId, u32, u32);

#[derive(Default)]
enum Status {
    #[default]
    Absent,
    Requested,
    Arrived(Vec<u8>),
    Resident,
}

#[derive(Default)]
struct Mip {
    offset: u64,
    status: Status,
    failure: Failure,
}

#[derive(Default)]
pub(crate) struct Textures {
    /// Those that fit.
    mips: BTreeMap<Key, Mip>,
    /// The budget that they were chosen for; `None` once the models have changed.
    pub budget_mib: Option<f32>,
    /// How many of `mips` are not resident.
    lacking: usize,
    pub backlog: Backlog,
    pub bytes: u64,
    /// Whether the budget leaves any mip out.
    pub is_short: bool,
    pub table: Store,
    pub texels: Store,
}

fn key(model: ModelId, texture: u32, info: &TextureInfo, level: u32) -> Key {
    (info.mip_size(level).map(u64::from).into_iter().product::<u64>() * 4, model, texture, level)
}

/// The mips that fit, found by taking the smallest that is left until one does not. Each texture gets its last.
fn choose(models: &Models, budget_bytes: u64) -> (BTreeMap<Key, Mip>, u64, bool) {
    let mut next = BinaryHeap::new();
    for model in models.iter() {
        let last = |(texture, info): (u32, &TextureInfo)| {
            (true, std::cmp::Reverse(key(model.id, texture, info, info.mips - 1)))
        };
        next.extend((0..).zip(model.container.textures()).map(last));
    }
    let (mut chosen, mut bytes): (BTreeMap<Key, Mip>, u64) = Default::default();
    while let Some((is_last, std::cmp::Reverse(mip))) = next.pop() {
        let (size, model, texture, level): Key = mip;
        if !is_last && bytes + size > budget_bytes {
            return (chosen, bytes, true);
        }
        chosen.insert(mip, Mip { offset: bytes, ..Mip::default() });
        bytes += size;
        if let (Some(finer), Some(owner)) = (level.checked_sub(1), models.get(model)) {
            next.push((
                false,
                std::cmp::Reverse(key(model, texture, &owner.container.textures()[texture as usize], finer)),
            ));
        }
    }
    (chosen, bytes, false)
}

impl Textures {
    /// Chooses the mips again if the models or the budget have changed, keeping those that are there. True if it did.
    pub fn fit(
        &mut self,
        graph: &mut Graph,
        models: &Models,
        budget_mib: f32,
        messages: &mut Messages,
    ) -> Result<bool, GpuError> {
        if self.budget_mib.replace(budget_mib) == Some(budget_mib) {
            return Ok(false);
        }
        let asked: u64 = (f64::from(budget_mib) * 1_048_576.0) as u64;
        let mut budget: u64 = asked;
        let (mut mips, texels): (BTreeMap<Key, Mip>, Buffer) = loop {
            let mips: BTreeMap<Key, Mip>;
            (mips, self.bytes, self.is_short) = choose(models, budget);
            match Buffer::new(graph.gpu(), "textures", self.bytes, Location::Device) {
                Err(GpuError::OutOfMemory { .. }) if budget > 0 => budget = budget.min(self.bytes) / 2,
                result => break (mips, result?),
            }
        };
        if budget < asked {
            messages
                .unread
                .push(format!("the device has memory for only {} MiB of textures", self.bytes.div_ceil(1 << 20)));
        }
        for (key, mip) in &mut mips {
            let Some(old) = self.mips.remove(key) else { continue };
            if let Status::Resident = old.status {
                graph.copy((self.texels.buffer(), old.offset), (&texels, mip.offset), key.0);
            }
            *mip = Mip { offset: mip.offset, ..old };
        }
        self.lacking = mips.values().filter(|mip| !matches!(mip.status, Status::Resident)).count();
        self.mips = mips;
        self.texels.replace(texels);
        self.describe(graph, models).map(|()| true)
    }

    /// Takes what has been loaded, and asks for the next mips.
    pub fn request(&mut self, models: &Models, work: &mut Work, messages: &mut Messages) {
        for (request, texels) in work.loaded_mips.drain(..) {
            let (texture, level): (u32, u32) = request.part;
            let key: Key = key(request.model, texture, &request.container.textures()[texture as usize], level);
            let is_current: bool =
                models.get(request.model).is_some_and(|model| Arc::ptr_eq(&model.container, &request.container));
            let Some(mip) = self.mips.get_mut(&key).filter(|mip| is_current && matches!(mip.status, Status::Requested))
            else {
                continue;
            };
            mip.status = texels.map(Status::Arrived).unwrap_or_else(|error| {
                messages.fault(&request.container, &error);
                mip.failure.note(&error);
                Status::Absent
            });
        }
        self.backlog = Backlog::default();
        if self.lacking == 0 {
            return;
        }
        let (now, mut under_way): (Instant, u64) = (Instant::now(), 0);
        for (&(bytes, model, texture, level), mip) in
            self.mips.iter_mut().filter(|(_, mip)| !matches!(mip.status, Status::Resident))
        {
            if matches!(mip.status, Status::Absent) && mip.failure.bars(now) {
                self.backlog.add_failure(&mip.failure);
                continue;
            }
            if let (Status::Absent, Some(owner), true) =
                (&mip.status, models.get(model), under_way < MAX_BYTES_UNDER_WAY)
            {
                work.mips.push_back(Request { model, container: owner.container.clone(), part: (texture, level) });
                mip.status = Status::Requested;
            }
            under_way += bytes;
            self.backlog.coming += 1;
        }
    }

    pub fn has_arrivals(&self) -> bool {
        self.lacking > 0 && self.mips.values().any(|mip| matches!(mip.status, Status::Arrived(_)))
    }

    /// Uploads the mips that have arrived, at least one, until `bytes_left` is spent. Gives the bytes that went up.
    pub fn install(&mut self, graph: &mut Graph, models: &Models, bytes_left: u64) -> Result<u64, GpuError> {
        let mut sent: u64 = 0;
        for mip in self.mips.values_mut().take(if self.lacking > 0 { usize::MAX } else { 0 }) {
            if let Status::Arrived(texels) = &mip.status
                && (sent == 0 || sent + texels.len() as u64 <= bytes_left)
            {
                graph.upload(self.texels.buffer(), mip.offset, texels)?;
                sent += texels.len() as u64;
                mip.status = Status::Resident;
                self.lacking -= 1;
            }
        }
        if sent > 0 {
            self.describe(graph, models)?;
        }
        Ok(sent)
    }

    /// Tells the shaders, for each texture, the unbroken run of mips that is resident from the coarsest.
    fn describe(&mut self, graph: &mut Graph, models: &Models) -> Result<(), GpuError> {
        for model in models.iter() {
            let described = (0..).zip(model.container.textures()).map(|(texture, info)| {
                let mut entry = Texture {
                    size: [info.width, info.height],
                    finest: info.mips,
                    coarsest: info.mips - 1,
                    offsets: Array([0; 16]),
                };
                for level in (0..info.mips).rev() {
                    let mip = self.mips.get(&key(model.id, texture, info, level));
                    let Some(mip) = mip.filter(|mip| matches!(mip.status, Status::Resident)) else { break };
                    (entry.finest, entry.offsets.0[level as usize]) = (level, (mip.offset / 4) as u32);
                }
                entry
            });
            let (first, described): (usize, Vec<Texture>) = (model.first_texture() as usize, described.collect());
            self.table.reserve::<Texture>(graph, "the texture table", first + described.len())?;
            self.table.write(graph, first, &described)?;
        }
        Ok(())
    }
}
