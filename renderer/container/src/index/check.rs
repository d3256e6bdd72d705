//! The checks on the index that make it safe to use, on the host and in a shader.

use super::{Index, TileEntry};
use crate::bounds::is_length;
use crate::codec::{FRAME_ALIGNMENT, FRAME_HEADER_BYTES, MAX_RATIO};
use crate::error::require;
use crate::header::HEADER_BYTES;
use crate::payload::{STEP_EXPONENTS, step_of};
use crate::{Alpha, BvhNode, Defect, MAX_BVH_DEPTH, MAX_NODE_CHILDREN, MAX_PAGE_CLUSTERS, PAGE_BYTES, PageId};
use crate::{MAX_PARTS, Tables};

/// Twice the side that GPUs commonly allow.
const MAX_TEXTURE_SIDE: u32 = 32_768;
/// More than the largest tile takes when it is not packed at all.
const MAX_TILE_BYTES: u64 = 96 << 10;
/// A cluster names its material in 16 bits.
const MAX_MATERIALS: usize = 1 << 16;

impl Index {
    /// Checks an index that starts at `index_offset` in its file.
    pub fn check(&self, index_offset: u64) -> Result<(), Defect> {
        self.check_frames(index_offset)?;
        self.check_directory()?;
        self.check_textures()?;
        self.check_materials()?;
        self.check_meshes()?;
        self.check_parts()?;
        self.check_bvh()
    }

    /// Frames fill the file from the header to the index, so that a hash covers every byte.
    fn check_frames(&self, index_offset: u64) -> Result<(), Defect> {
        let mips = self.mips.iter().map(|mip| (mip.offset, mip.fetch_size));
        let pages = self.directory.iter().map(|entry| (entry.offset, entry.fetch_size.into()));
        let mut end = HEADER_BYTES as u64;
        let is_aligned = |size: u64| size > FRAME_HEADER_BYTES as u64 && size.is_multiple_of(FRAME_ALIGNMENT as u64);
        for size in self.tiles.iter().map(TileEntry::fetch_size) {
            require!(is_aligned(size) && size <= MAX_TILE_BYTES, "texture", "the tile at byte {end} has {size} bytes");
            end += size;
        }
        for (offset, size) in mips.chain(pages) {
            require!(offset == end && is_aligned(size), "directory", "the frame at byte {offset} is out of place");
            end = end.saturating_add(size);
        }
        require!(end == index_offset, "directory", "the frames do not end where the index starts");
        Ok(())
    }

    fn check_directory(&self) -> Result<(), Defect> {
        let (pages, roots) = (self.directory.len(), self.tables.root_pages);
        require!((1..=pages).contains(&(roots as usize)), "directory", "{roots} of its {pages} pages are root pages");
        let ends = &self.parents.ends;
        let whole = ends.len() == pages && ends.last().is_some_and(|&end| end as usize == self.parents.pages.len());
        require!(whole && ends.is_sorted(), "directory", "the lists of parent pages are out of order");
        (0..pages as u32).map(PageId).try_for_each(|id| self.check_entry(id).map_err(|defect| defect.in_page(id)))
    }

    fn check_entry(&self, id: PageId) -> Result<(), Defect> {
        let entry = &self.directory[id.0 as usize];
        let (stored, decoded) = (entry.fetch_size as usize, entry.decoded_size as usize);
        let fits = decoded <= PAGE_BYTES && decoded.is_multiple_of(4) && stored <= PAGE_BYTES + FRAME_HEADER_BYTES;
        require!(fits, "directory", "it is {stored} bytes as stored and {decoded} decoded");
        let (groups, clusters) = (usize::from(entry.group_count), usize::from(entry.cluster_count));
        let counted = (1..=clusters).contains(&groups) && clusters <= MAX_PAGE_CLUSTERS;
        require!(counted, "directory", "it has {clusters} clusters in {groups} groups");
        require!(entry.lowest_level <= entry.highest_level, "directory", "its levels are out of order");
        let parents = self.parents.of(id);
        let earlier = parents.is_sorted_by(|a, b| a < b) && parents.last().is_none_or(|&last| last < id);
        require!(earlier, "directory", "its parent pages do not all come before it, in order");
        require!(id.0 < self.tables.root_pages || !parents.is_empty(), "directory", "no page leads to it");
        Ok(())
    }

    fn check_textures(&self) -> Result<(), Defect> {
        let mut frames = self.mips.iter();
        for (index, texture) in self.textures.iter().enumerate() {
            let (width, height) = (texture.width, texture.height);
            let sized = width.min(height) > 0 && width.max(height) <= MAX_TEXTURE_SIDE;
            require!(sized, "texture", "texture {index} is {width}x{height}, and a side is 1 to {MAX_TEXTURE_SIDE}");
            require!(texture.mips == width.max(height).ilog2() + 1, "texture", "texture {index} has a wrong mip count");
            for mip in (0..texture.mips).filter(|_| self.tiles.is_empty()) {
                let bytes = texture.mip_bytes(mip);
                let possible = bytes / MAX_RATIO..=(bytes + FRAME_HEADER_BYTES as u64).next_multiple_of(8);
                let held = frames.next().is_some_and(|frame| possible.contains(&frame.fetch_size));
                require!(held, "texture", "mip {mip} of texture {index} has no frame that could hold it");
            }
        }
        require!(frames.next().is_none(), "texture", "a mip belongs to no texture");
        let (tiles, needed) = (self.tiles.len(), self.first_tiles()[self.textures.len()]);
        require!(needed <= u32::MAX as usize / 2, "texture", "its textures have {needed} tiles");
        require!(tiles == 0 || tiles == needed, "texture", "it lists {tiles} tiles, and its textures have {needed}");
        Ok(())
    }

    fn check_materials(&self) -> Result<(), Defect> {
        let materials = &self.tables.materials;
        let count = materials.len();
        require!(
            (1..=MAX_MATERIALS).contains(&count),
            "material",
            "it has {count} materials, not 1 to {MAX_MATERIALS}"
        );
        for (index, material) in materials.iter().enumerate() {
            let cutoff = if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 };
            let scalars =
                [material.metallic, material.roughness, material.normal_scale, material.occlusion_strength, cutoff];
            let uses = material.textures.iter().flatten();
            let transforms = uses.clone().flat_map(|used| used.transform.as_flattened());
            let mut numbers = scalars.iter().chain(&material.base_colour).chain(&material.emissive).chain(transforms);
            require!(numbers.all(|n| n.is_finite()), "material", "material {index} has a number that is not finite");
            for used in uses {
                let known = (used.texture as usize) < self.textures.len() && used.uv_set < 2;
                require!(known, "material", "material {index} names a texture or coordinates that do not exist");
            }
        }
        Ok(())
    }

    fn check_meshes(&self) -> Result<(), Defect> {
        let tables = &self.tables;
        for (index, mesh) in tables.meshes.iter().enumerate() {
            let exponent = mesh.step.to_bits() >> 23;
            let on_grid = STEP_EXPONENTS.contains(&exponent) && step_of(exponent) == mesh.step;
            require!(
                on_grid && is_length(mesh.rounding) && mesh.aabb.is_sound(),
                "mesh",
                "mesh {index} has an impossible grid step or box"
            );
            let entry = self.directory[..tables.root_pages as usize].get(mesh.root_page.0 as usize);
            let rooted = entry.is_some_and(|entry| {
                mesh.root_group < entry.group_count
                    && (1..=entry.cluster_count.into()).contains(&mesh.root_clusters)
                    && mesh.levels.checked_sub(1).is_some_and(|level| level <= entry.highest_level)
            });
            require!(rooted, "mesh", "the root group of mesh {index} is not in a root page");
        }
        for (index, placement) in tables.placements.iter().enumerate() {
            require!((placement.mesh as usize) < tables.meshes.len(), "mesh", "placement {index} names no mesh");
            require!(placement.world_from_mesh.is_finite(), "mesh", "placement {index} is not finite");
        }
        for [min, max] in tables.summary.focus.into_iter().chain([tables.summary.bounds]) {
            require!(min.is_finite() && max.is_finite() && min.cmple(max).all(), "summary", "its bounds are no box");
        }
        let levels = tables.summary.levels.len();
        require!((1..=usize::from(u16::MAX)).contains(&levels), "summary", "it has {levels} levels");
        let placed = tables.summary.stuck.iter().all(|stuck| (stuck.mesh as usize) < tables.meshes.len());
        require!(placed, "summary", "a stuck group names no mesh");
        Ok(())
    }

    fn check_parts(&self) -> Result<(), Defect> {
        let Tables { merged, placements, .. } = &self.tables;
        let Some(last) = merged.last() else { return Ok(()) };
        let others = placements.len().checked_sub(self.tables.merged_placements());
        require!(others.is_some(), "part", "a part names no placement");
        let count = others.unwrap_or(0) + merged.len();
        let is_ordered = merged.is_sorted_by(|one, next| one.index < next.index) && (last.index as usize) < count;
        require!(is_ordered && count <= MAX_PARTS, "part", "its parts are out of order, or over {MAX_PARTS}");
        let are_boxes = merged.iter().all(|part| part.aabb.is_sound() && part.reach.is_sound());
        require!(are_boxes, "part", "the bounds of a part are no box");
        Ok(())
    }

    /// Each mesh's nodes are a tree, laid out breadth first, and each group is a leaf once.
    fn check_bvh(&self) -> Result<(), Defect> {
        let nodes = &self.tables.nodes;
        let first_groups = self.first_groups();
        let groups = first_groups[self.directory.len()];
        require!(groups <= nodes.len(), "bvh", "{} nodes cannot reach {groups} groups", nodes.len());
        let mut reached = vec![false; groups];
        let mut end = 0;
        for (index, mesh) in self.tables.meshes.iter().enumerate() {
            let inner = nodes.get(end).is_some_and(|root| root.count_or_group & BvhNode::LEAF == 0);
            require!(mesh.bvh_root as usize == end && inner, "bvh", "the root node of mesh {index} is out of place");
            let (mut start, mut depth) = (end, 0);
            end += 1;
            while start < end {
                depth += 1;
                let tier = std::mem::replace(&mut start, end)..end;
                for at in tier {
                    let node = &nodes[at];
                    let errors = [node.error, node.distance, node.least_error, node.least_distance];
                    let sound = node.aabb.is_sound() && node.sphere.is_sound() && errors.into_iter().all(is_length);
                    require!(sound, "bvh", "node {at} has a bound that is negative or not finite");
                    let (link, count) = (node.link as usize, usize::from(node.count_or_group & !BvhNode::LEAF));
                    if node.count_or_group & BvhNode::LEAF == 0 {
                        let next = link == end && (1..=MAX_NODE_CHILDREN).contains(&count);
                        end += count;
                        require!(next && end <= nodes.len(), "bvh", "the children of node {at} are out of place");
                    } else {
                        let known = self.directory.get(link).is_some_and(|entry| count < entry.group_count.into());
                        require!(known, "bvh", "node {at} names a group that does not exist");
                        let again = std::mem::replace(&mut reached[first_groups[link] + count], true);
                        require!(!again, "bvh", "node {at} names the group of another");
                    }
                }
            }
            require!(depth == mesh.bvh_depth && depth <= MAX_BVH_DEPTH, "bvh", "mesh {index} is {depth} nodes deep");
        }
        require!(end == nodes.len(), "bvh", "node {end} belongs to no mesh");
        require!(!reached.contains(&false), "bvh", "a group has no leaf");
        Ok(())
    }
}
