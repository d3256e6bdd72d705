//! A material's alpha mask, as coarse as an impostor sees it.

use glam::{Vec2, Vec3};
use vgeo_container::{Container, Geometry, Material, TextureUse, Wrap};

/// The widest mip that is read.
const WIDEST: u32 = 32;

pub(super) struct Mask {
    alpha: f32,
    cutoff: f32,
    /// With the size and the texels of one mip.
    map: Option<(TextureUse, [u32; 2], Vec<u8>)>,
}

impl Mask {
    /// `None` if its texture cannot be read.
    pub fn read(container: &Container, material: &Material, cutoff: f32) -> Option<Self> {
        let read = |map: TextureUse| {
            let info = container.textures()[map.texture as usize];
            let mip: u32 = info.mips.saturating_sub(WIDEST.ilog2() + 1);
            container.read_mip(map.texture, mip).map(|texels| (map, info.mip_size(mip), texels))
        };
        Some(Self { alpha: material.base_colour[3], cutoff, map: material.textures[0].map(read).transpose().ok()? })
    }

    /// Whether the surface exists at a point of a triangle.
    pub fn keeps(&self, geometry: &Geometry, corners: [u8; 3], weights: Vec3) -> bool {
        let mixed = |of: &dyn Fn(usize) -> f32| Vec3::from(corners.map(|corner| of(corner.into()))).dot(weights);
        let tint: f32 = mixed(&|at| geometry.colours.get(at).map_or(1.0, |colour| f32::from(colour[3]) / 255.0));
        let texel = |(map, size, texels): &(TextureUse, [u32; 2], Vec<u8>)| {
            let uvs: &[[f32; 2]] = &geometry.uvs[usize::from(map.uv_set)];
            let uv = Vec2::from([0, 1].map(|axis| mixed(&|at| uvs.get(at).map_or(0.0, |uv| uv[axis]))));
            let [x, y]: [u32; 2] = [0, 1].map(|axis| {
                let at: f32 = Vec3::from(map.transform[axis]).dot(uv.extend(1.0));
                let inside: f32 = match map.wrap[axis] {
                    Wrap::Repeat => at.rem_euclid(1.0),
                    Wrap::Clamp => at,
                    Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
                };
                ((inside * size[axis] as f32) as u32).min(size[axis] - 1)
            });
            f32::from(texels[(y * size[0] + x) as usize * 4 + 3]) / 255.0
        };
        self.alpha * tint * self.map.as_ref().map_or(1.0, texel) >= self.cutoff
    }
}
