//! Water among blocks.

use glam::{DVec3, I64Vec3};
use vgeo_scene::{Edits, Shape, Stroke, Voxel};

use crate::world;

#[test]
fn water_spreads_falls_and_drains_as_blocks_change() {
    let flat = "world = { blocks = true }\nbiome = [{ name = 'flat', hills = 0, roughness = 0 }]";
    let terrain = vgeo_terrain::open_recipe("flat", world(flat).0, |_, _| unreachable!());
    let set = |edits: &mut Edits, cell: [i64; 3], voxel: Voxel| {
        let stroke = Stroke { at: I64Vec3::from(cell).as_dvec3() + 0.5, shape: Shape::Box(DVec3::ONE), fills: true };
        terrain.set_blocks(edits, &stroke, voxel).unwrap();
    };
    let mut edits = Edits::default();
    set(&mut edits, [0, 0, 0], Voxel::SOURCE);
    for (x, z) in (-9_i64..10).flat_map(|x| (-9_i64..10).map(move |z| (x, z))) {
        assert_eq!(
            edits.cell([x, 0, z].into()).map_or(0, Voxel::level),
            (8 - x.abs() - z.abs()).max(0) as u16,
            "{x}, {z}"
        );
    }
    set(&mut edits, [3, -1, 0], Voxel::AIR);
    // Over the hole it no longer spreads, so what lies beyond is fed from round it.
    assert_eq!([[3, -1, 0], [4, 0, 0]].map(|at| edits.cell(at.into()).unwrap()), [Voxel::FALLING, Voxel::flowing(2)]);
    set(&mut edits, [0, 0, 0], Voxel::AIR);
    assert_eq!(
        edits.cubes.values().map(|cells| cells.values().copied().collect::<Vec<_>>()).collect::<Vec<_>>(),
        [[Voxel::AIR]]
    );
}
