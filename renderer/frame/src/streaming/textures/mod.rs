//! Streams the tiles that the views sample into two pools: one of bytes, and on a GPU one of compressed blocks.

mod plan;
mod pool;
mod table;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use vgeo_gpu::{DeviceInfo, GpuError, Graph, Image, Sampler};
use vgeo_scene::ModelId;
use vgeo_shaders::constants::TEXTURE_ANISOTROPY;

use crate::scene::models::Models;
use crate::streaming::faults::{Backlog, Failure, Messages};
use crate::streaming::loader::{Request, Work};
use plan::Plan;
pub(crate) use pool::{PackedTile, TexelFormat};
use pool::{Pool, Slot};
use table::Table;

/// Tiles stop being asked for while so many are being read or waiting to go up. They take 40 MiB at most.
const MOST_UNDER_WAY: u32 = 512;

/// What a slot of a pool of texture tiles holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResidentTile {
    /// Whose it is.
    pub model: ModelId,
    /// An index into that model's textures.
    pub texture: u32,
    /// The finest mip in it.
    pub mip: u32,
    /// Its number among that model's tiles.
    pub tile: u32,
    /// Whether a view samples it, or a finer tile that lies under it.
    pub is_wanted: bool,
    /// Whether it is held as BC7.
    pub is_compressed: bool,
    /// What its slot takes of the GPU.
    pub bytes: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TextureOptions {
    pub budget_mib: f32,
    pub compresses: bool,
}

enum Load {
    Requested,
    Arrived(PackedTile),
}

#[derive(Default)]
pub(crate) struct Textures {
    /// What the pools were made for; `None` once the models or the shares have changed.
    options: Option<TextureOptions>,
    /// The bytes that were asked for each pool, which may be more than the device had.
    asked: [u64; 2],
    /// By format. That of blocks exists only if it has a slot.
    pools: Vec<Pool>,
    /// For colours, and for data.
    samplers: Option<[Sampler; 2]>,
    /// The sixteenths of the budget that the pool of bytes gets if both want more, once a view has shown that half is wrong.
    byte_share: Option<u64>,
    pub table: Table,
    /// A bit for each tile that the plan was made for.
    sampled: Vec<u32>,
    /// The same for the latest frames, while they are gathered.
    heard: Vec<u32>,
    plan: Plan,
    loads: HashMap<u32, Load>,
    failures: HashMap<u32, Failure>,
    /// The slots that an update may fill, each with the last plan that had its tile.
    vacant: Vec<(u64, u32)>,
    pub backlog: Backlog,
    /// Of each format.
    resident: [u64; 2],
    pub fetched: u64,
    pub failed: u64,
}

impl Textures {
    /// The tiles of a model that has left may be numbered as another's, so all are dropped.
    pub fn note_models(&mut self, has_any_left: bool) {
        self.options = None;
        if has_any_left {
            self.pools.clear();
            self.failures.clear();
            self.sampled.clear();
        }
    }

    /// Follows a change of the models or the options. True if there was one.
    pub fn fit(
        &mut self,
        graph: &mut Graph,
        models: &Models,
        options: TextureOptions,
        messages: &mut Messages,
    ) -> Result<bool, GpuError> {
        if self.options.replace(options) == Some(options) {
            return Ok(false);
        }
        let asked = share_budget(models, options, self.byte_share.unwrap_or(8), graph.gpu().info());
        if std::mem::replace(&mut self.asked, asked) != asked || self.pools.is_empty() {
            self.make_pools(graph, messages)?;
        }
        if self.samplers.is_none() {
            let sampler = Sampler::anisotropic(graph.gpu(), TEXTURE_ANISOTROPY)?;
            self.samplers = Some([sampler.clone(), sampler.without_srgb_decoding()]);
        }
        self.table.describe(graph, models)?;
        self.make_plan(models);
        Ok(true)
    }

    fn make_pools(&mut self, graph: &mut Graph, messages: &mut Messages) -> Result<(), GpuError> {
        self.pools.clear();
        self.loads.clear();
        self.table.empty(graph);
        self.resident = [0; 2];
        for (format, asked) in TexelFormat::ALL.into_iter().zip(self.asked) {
            let mut bytes = asked;
            while format == TexelFormat::Bytes || bytes >= format.slot_bytes() {
                match Pool::new(graph.gpu(), format, format.grid_within(bytes)) {
                    Err(GpuError::OutOfMemory { .. }) if bytes > 0 => bytes /= 2,
                    pool => {
                        self.pools.push(pool?);
                        break;
                    }
                }
            }
            if bytes < asked {
                messages
                    .unread
                    .push(format!("the device has memory for only {} MiB of textures", bytes.div_ceil(1 << 20)));
            }
        }
        Ok(())
    }

    /// Hears which tiles each view sampled, as a bit for each.
    pub fn want<'a>(&mut self, models: &Models, views: impl Iterator<Item = &'a [u32]>) {
        let (last, next) = (&mut self.sampled, &mut self.heard);
        next.clear();
        for bits in views {
            next.resize(next.len().max(bits.len()), 0);
            next.iter_mut().zip(bits).for_each(|(all, own)| *all |= own);
        }
        if last != next {
            std::mem::swap(last, next);
            self.make_plan(models);
        }
    }

    fn make_plan(&mut self, models: &Models) {
        let (room, plan) = ([0, 1].map(|nth| self.pools.get(nth).map_or(0, |pool| pool.slots.len())), &mut self.plan);
        plan.make(models, &self.sampled, room);
        let slots = self.pools.iter_mut().flat_map(|pool| &mut pool.slots).flatten();
        slots.filter(|slot| plan.has(slot.tile)).for_each(|slot| slot.planned_at = plan.number);
        self.loads.retain(|&tile, load| plan.has(tile) || matches!(load, Load::Requested));

        // New pools start empty, so the shares move only when they are well off what the view wants.
        let [bytes, blocks] = plan.bytes_in_view;
        let share = (16 * bytes).div_ceil((bytes + blocks).max(1)).clamp(1, 15);
        if plan.is_short && self.pools.len() > 1 && share.abs_diff(self.byte_share.unwrap_or(8)) > 1 {
            (self.byte_share, self.options) = (Some(share), None);
        }
    }

    /// Takes what has been loaded, and asks for the most urgent tiles that are missing, in place of those that still wait.
    pub fn request(&mut self, models: &Models, work: &mut Work, messages: &mut Messages) {
        let current = |request: &Request<(u32, TexelFormat)>| {
            let model = models.get(request.model).filter(|model| Arc::ptr_eq(&model.container, &request.container));
            model.map(|model| model.tiles().start + request.part.0)
        };
        work.tiles.drain(..).filter_map(|request| current(&request)).for_each(|tile| _ = self.loads.remove(&tile));
        for (request, loaded) in work.loaded_tiles.drain(..) {
            let Some(tile) = current(&request).filter(|tile| self.loads.remove(tile).is_some()) else { continue };
            match loaded {
                Ok(packed) => {
                    self.fetched += 1;
                    self.failures.remove(&tile);
                    self.loads.extend(self.plan.has(tile).then_some((tile, Load::Arrived(packed))));
                }
                Err(error) => {
                    self.failed += 1;
                    messages.fault(&request.container, &error);
                    self.failures.entry(tile).or_default().note(&error);
                }
            }
        }
        let now = Instant::now();
        // New pools count as one more thing to come.
        self.backlog = Backlog { coming: self.options.is_none().into(), ..Backlog::default() };
        for wanted in self.plan.tiles.iter().filter(|wanted| !self.table.has(wanted.tile)) {
            if let Some(failure) = self.failures.get(&wanted.tile).filter(|failure| failure.bars(now)) {
                self.backlog.add_failure(failure);
                continue;
            }
            // One that was packed for pools that have since been replaced is asked for again.
            let is_under_way = |load: &Load| !matches!(load, Load::Arrived(packed) if packed.format != wanted.format);
            let is_due =
                self.backlog.coming < MOST_UNDER_WAY && !self.loads.get(&wanted.tile).is_some_and(is_under_way);
            if let Some(model) = models.get(wanted.model).filter(|_| is_due) {
                let part = (wanted.tile - model.tiles().start, wanted.format);
                work.tiles.push_back(Request { model: model.id, container: model.container.clone(), part });
                self.loads.insert(wanted.tile, Load::Requested);
            }
            self.backlog.coming += 1;
        }
    }

    pub fn has_arrivals(&self) -> bool {
        self.loads.values().any(|load| matches!(load, Load::Arrived(_))) || self.options.is_none()
    }

    /// Uploads the tiles that have arrived, at least one, until `bytes_left` is spent. Gives the bytes that went up.
    pub fn install(&mut self, graph: &mut Graph, bytes_left: u64) -> Result<u64, GpuError> {
        let (mut sent, has_arrivals) = (0, self.has_arrivals());
        for pool in self.pools.iter_mut().filter(|_| has_arrivals) {
            let ages = (0..).zip(&pool.slots).map(|(nth, slot)| (slot.map_or(0, |slot| slot.planned_at), nth));
            self.vacant.clear();
            self.vacant.extend(ages.filter(|&(planned_at, _)| planned_at < self.plan.number));
            self.vacant.sort_unstable();
            let (mut vacant, mut going) = (self.vacant.iter(), Vec::new());
            for wanted in self.plan.tiles.iter().filter(|wanted| wanted.format == pool.format) {
                let Some(Load::Arrived(packed)) = self.loads.get(&wanted.tile) else { continue };
                if sent > 0 && sent + packed.bytes.len() as u64 > bytes_left {
                    break;
                }
                let &(_, nth) = vacant.next().expect("the plan fits the pool");
                match pool.slots[nth as usize].replace(Slot { tile: wanted.tile, planned_at: self.plan.number }) {
                    Some(evicted) => self.table.set(evicted.tile, 0),
                    None => self.resident[pool.format as usize] += 1,
                }
                self.table.set(wanted.tile, pool.entry(nth));
                sent += packed.bytes.len() as u64;
                if let Some(Load::Arrived(packed)) = self.loads.remove(&wanted.tile) {
                    going.push((nth, packed));
                }
                self.backlog.coming -= 1;
            }
            pool.upload(graph, &going)?;
        }
        self.table.upload_changes(graph).map(|()| sent)
    }

    /// The pool of bytes; that of blocks, or with none of that, the first again; and the first as data. They have been fitted.
    pub fn images(&self) -> [(&Image, &Sampler); 3] {
        let [colour, data] = self.samplers.as_ref().expect("it has been fitted");
        [(0, colour), (self.pools.len() - 1, colour), (0, data)].map(|(nth, sampler)| (&self.pools[nth].image, sampler))
    }

    pub fn has_blocks(&self) -> bool {
        self.pools.len() > 1
    }

    pub fn is_short(&self) -> bool {
        self.plan.is_short
    }

    pub fn wanted(&self) -> u64 {
        self.plan.in_view.len() as u64
    }

    pub fn resident(&self) -> u64 {
        self.resident.iter().sum()
    }

    pub fn resident_bytes(&self) -> u64 {
        TexelFormat::ALL.into_iter().zip(self.resident).map(|(format, tiles)| tiles * format.slot_bytes()).sum()
    }

    pub fn slots<'a>(&'a self, models: &'a Models) -> impl Iterator<Item = Option<ResidentTile>> + 'a {
        let mut owners: Vec<_> = models.textured().collect();
        owners.sort_unstable_by_key(|model| model.tiles().start);
        let describe = move |tile: u32, format: TexelFormat| {
            let model = *owners.get(owners.partition_point(|model| model.tiles().end <= tile))?;
            let (texture, nth) = model.container.texture_of(tile - model.tiles().start);
            Some(ResidentTile {
                model: model.id,
                texture,
                mip: model.container.textures()[texture as usize].place_of(nth).0,
                tile: tile - model.tiles().start,
                is_wanted: self.plan.in_view.binary_search(&tile).is_ok(),
                bytes: format.slot_bytes(),
                is_compressed: format == TexelFormat::Blocks,
            })
        };
        let slots = self.pools.iter().flat_map(|pool| pool.slots.iter().map(|slot| (slot, pool.format)));
        slots.map(move |(slot, format)| describe(slot.as_ref()?.tile, format))
    }
}

/// The bytes of each pool: what would hold all its tiles, or else its share of the budget and whatever the other leaves.
fn share_budget(models: &Models, options: TextureOptions, byte_share: u64, device: &DeviceInfo) -> [u64; 2] {
    let mut tiles = [0; 2];
    for container in models.textured().map(|model| &model.container) {
        let is_blocks = |tile: u32| options.compresses && container.is_compressible(tile);
        (0..container.tile_count() as u32).for_each(|tile| tiles[usize::from(is_blocks(tile))] += 1);
    }
    let [bytes, blocks] = TexelFormat::ALL.map(|format| format.bytes_for(tiles[format as usize], device));
    let budget = (f64::from(options.budget_mib) * 1_048_576.0) as u64;
    let bytes = bytes.min((budget * byte_share / 16).max(budget.saturating_sub(blocks)));
    [bytes, blocks.min(budget - bytes)]
}
