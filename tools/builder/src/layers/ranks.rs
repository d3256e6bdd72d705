//! Orders the faces that lie in one plane. A door, a sign or a marking is smaller than what it is set in, so the smaller
//! shows.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use super::Placed;
use super::sheets::{Class, Piece, Sheets};
use crate::leaves::Drawn;
use crate::pipeline::Context;
use crate::wedge::MAX_RANK;

/// For each rank, how far behind themselves a mesh's clusters are drawn, in grid steps.
pub(crate) type Recesses = [f32; MAX_RANK as usize + 1];

/// For each two pieces that share a plane, how far apart rounding may have put them in the world.
pub(super) type Contacts = BTreeMap<[Piece; 2], f64>;

/// What has one rank. That is a whole class, since a search cannot find every pair that overlaps, but for its insets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Layer {
    class: Class,
    inset: Option<Piece>,
}

/// The sheets that the areas of their classes would not put on top of what they are set in.
struct Insets {
    sheets: Sheets,
    all: BTreeSet<Piece>,
}

impl Insets {
    fn new(sheets: Sheets, contacts: &Contacts) -> Self {
        let inset = |pair: &[Piece; 2]| {
            let [one, other] = pair.map(|piece| sheets.of_piece[&piece]);
            let (small, large) =
                if sheets.sizes[&one].area < sheets.sizes[&other].area { (one, other) } else { (other, one) };
            let is_buried = sheets.sizes[&small].fits_in(sheets.sizes[&large])
                && sheets.class_areas[&small.class] >= sheets.sizes[&large].area;
            (small != large && (small.class == large.class || is_buried)).then_some(small)
        };
        Self { all: contacts.keys().filter_map(inset).collect(), sheets }
    }

    fn layer(&self, piece: &Piece) -> Layer {
        let sheet = self.sheets.of_piece.get(piece).unwrap_or(piece);
        Layer { class: sheet.class, inset: self.all.get(sheet).copied() }
    }

    fn area(&self, layer: &Layer) -> f64 {
        layer.inset.map_or(self.sheets.class_areas[&layer.class], |sheet| self.sheets.sizes[&sheet].area)
    }
}

pub(super) struct Ranks {
    insets: Insets,
    ranks: BTreeMap<Layer, u8>,
    pub recesses: Vec<Recesses>,
}

impl Ranks {
    pub fn new(context: &Context, meshes: &[Drawn], placed: &[Placed], contacts: &Contacts) -> io::Result<Self> {
        let mut scales = vec![f64::INFINITY; meshes.len()];
        for Placed { mesh, world_from_grid, .. } in placed {
            scales[*mesh] = scales[*mesh].min(world_from_grid.matrix3.determinant().abs().cbrt());
        }
        let (mut sheets, pieces) = (Sheets::default(), BTreeSet::from_iter(contacts.keys().flatten().copied()));
        for of_mesh in Vec::from_iter(pieces).chunk_by(|one, other| one.class.mesh == other.class.mesh) {
            let mesh = of_mesh[0].class.mesh;
            sheets.add(mesh, &meshes[mesh].patches, scales[mesh], of_mesh)?;
        }
        let insets = Insets::new(sheets, contacts);
        let mut touching: BTreeMap<Layer, Vec<(Layer, f64)>> = BTreeMap::new();
        for (pair, &apart) in contacts {
            let [one, other] = pair.each_ref().map(|piece| insets.layer(piece));
            touching.entry(one).or_default().push((other, apart));
            touching.entry(other).or_default().push((one, apart));
        }

        // What can be seen through comes first, so that both show. Of equals, the later in the file is on top.
        let key =
            |it: &Layer| (context.looks[usize::from(it.class.material)].is_opaque, (insets.area(it) as f32).to_bits());
        let mut order: Vec<Layer> = touching.keys().rev().copied().collect();
        order.sort_by_cached_key(key);
        let (mut settled, mut recesses) = (BTreeMap::new(), vec![Recesses::default(); meshes.len()]);
        for layer in order {
            let (mut rank, mut recess) = (0, 0.0_f64);
            for (other, apart) in &touching[&layer] {
                if let Some(&(its_rank, its_recess)) = settled.get(other) {
                    (rank, recess) = (rank.max(MAX_RANK.min(its_rank + 1)), recess.max(its_recess + 1.5 * apart));
                }
            }
            settled.insert(layer, (rank, recess));
            let stored = &mut recesses[layer.class.mesh][usize::from(rank)];
            *stored = stored.max((recess / scales[layer.class.mesh]).min(1e7) as f32);
        }
        Ok(Self { insets, ranks: settled.into_iter().map(|(layer, (rank, _))| (layer, rank)).collect(), recesses })
    }

    pub fn of(&self, piece: &Piece) -> u8 {
        self.ranks.get(&self.insets.layer(piece)).copied().unwrap_or(0)
    }

    pub fn has_any(&self, mesh: usize) -> bool {
        self.recesses[mesh].iter().any(|&recess| recess > 0.0)
    }
}
