//! A frame's changes to the pool: its size, evictions and installs.

use vgeo_gpu::Graph;
use vgeo_scene::Settings;

use super::Residency;
use super::pages::Status;
use super::pool::{Pool, Rule, SLOT_BYTES, Tenant};
use crate::RenderError;
use crate::scene::models::Models;
use crate::streaming::faults::Messages;

impl Residency {
    /// Gives the pool the slots of the setting, or enough for the roots if that is more. True if its size changed.
    pub fn fit_pool(
        &mut self,
        graph: &mut Graph,
        models: &Models,
        settings: &Settings,
        messages: &mut Messages,
    ) -> Result<bool, RenderError> {
        let roots: usize = models.iter().map(|model| model.container.root_pages() as usize).sum();
        let (setting, present): (usize, usize) = (settings.stream_slots as usize, self.pool.slots.len());
        let asked: usize = setting.max(roots);
        if asked == self.slots_asked && roots <= present {
            return Ok(false);
        }
        let room = match Pool::allocate(graph.gpu(), asked, roots.max(present + 1).min(asked)) {
            Err(_) if present >= roots.max(1) => None,
            result => Some(result?),
        };
        self.slots_asked = asked;
        let slots: usize = room.as_ref().map_or(present, |(_, slots)| *slots);
        if slots != asked {
            messages.unread.push(format!("the device has no memory for a pool of {asked} slots, so it has {slots}"));
        } else if roots > setting {
            messages.unread.push(format!(
                "stream.slots is {setting}, but the roots alone take {roots} slots, so the pool has that many"
            ));
        }
        let Some(room) = room else { return Ok(false) };

        self.plan.remake(&mut self.pages, models, &self.demands, slots);
        let rule = Rule { models, plan: &self.plan, order: settings.stream_eviction, idle_since: f64::INFINITY };
        self.pool.line_up(&self.pages, &rule);
        while self.pool.resident() > slots && self.pool.evict(&mut self.pages, &rule) {
            self.totals.evicted += 1;
        }
        self.pool.move_to(graph, room, &mut self.pages, models);
        self.times.clear();
        Ok(true)
    }

    /// Installs what has arrived and evicts what must go, within the frame's limits, and brings the GPU's tables up to
    /// date. `bytes_left` is what the frame may still upload. True if a page was installed.
    pub fn install(
        &mut self,
        graph: &mut Graph,
        models: &Models,
        (settings, now): (&Settings, f64),
        bytes_left: &mut u64,
    ) -> Result<bool, RenderError> {
        let mut rule = Rule { models, plan: &self.plan, order: settings.stream_eviction, idle_since: f64::INFINITY };
        if self.arrived.len() > self.pool.free.len() {
            self.pool.line_up(&self.pages, &rule);
        }
        let mut evictions: u32 = 0;
        for (nth, &page) in self.plan.pages.iter().enumerate() {
            let is_kept: bool = nth < self.plan.kept;
            let bytes: u64 = match &self.pages[page].status {
                Status::Arrived(decoded) if self.can_install(models, page) => decoded.bytes().len() as u64,
                Status::Resident(slot) => {
                    let tenant: &mut Tenant = self.pool.slots[usize::from(*slot)].as_mut().expect("it is resident");
                    (tenant.wanted_at, tenant.is_kept) = (now, is_kept);
                    continue;
                }
                _ => continue,
            };
            let is_within_limits: bool = !self.is_frozen
                && self.uploads.len() < settings.stream_installs as usize
                && (bytes <= *bytes_left || self.uploads.is_empty());
            // No limit holds a root back, since its mesh cannot be drawn without it.
            let is_root: bool = nth < self.plan.roots;
            if !is_root && !is_within_limits {
                continue;
            }
            if self.pool.free.is_empty() && (is_root || evictions < settings.stream_evictions) {
                evictions += u32::from(self.pool.evict(&mut self.pages, &rule));
            }
            let Some(slot) = self.pool.free.pop() else {
                self.totals.refused += 1;
                continue;
            };
            if let Status::Arrived(decoded) = std::mem::take(&mut self.pages[page].status) {
                self.uploads.push((slot, decoded));
            }
            self.pool.slots[usize::from(slot)] =
                Some(Tenant { page, frame: graph.number(), installed_at: now, wanted_at: now, is_kept });
            self.pages.set_slot(models, page, Some(slot));
            *bytes_left = bytes_left.saturating_sub(bytes);
            self.totals.bytes_uploaded += bytes;
        }
        self.arrived.retain(|&page| self.pages[page].slot().is_none());
        self.under_way -= self.uploads.len();
        self.totals.installed += self.uploads.len() as u64;

        rule.idle_since = now - f64::from(settings.stream_grace);
        self.pool.line_up(&self.pages, &rule);
        while !self.is_frozen && evictions < settings.stream_evictions && self.pool.evict(&mut self.pages, &rule) {
            evictions += 1;
        }
        self.totals.evicted += u64::from(evictions);
        self.upload(graph)
    }

    fn upload(&mut self, graph: &mut Graph) -> Result<bool, RenderError> {
        let has_installed: bool = !self.uploads.is_empty();
        self.uploads.sort_unstable_by_key(|(slot, _)| *slot);
        for (slot, page) in self.uploads.drain(..) {
            graph.upload(self.pool.store.buffer(), u64::from(slot) * SLOT_BYTES, page.bytes())?;
        }

        self.page_table.reserve::<u32>(graph, "the page table", self.pages.table.len())?;
        let stale = std::mem::take(&mut self.pages.stale);
        self.page_table.write(graph, stale.start, &self.pages.table[stale])?;
        if has_installed || self.times.is_empty() {
            self.times.clear();
            self.times.extend(self.pool.slots.iter().map(|slot| slot.map_or(0.0, |tenant| tenant.installed_at as f32)));
            self.slot_times.reserve::<f32>(graph, "slot times", self.times.len())?;
            self.slot_times.write(graph, 0, &self.times)?;
        }
        Ok(has_installed)
    }
}
