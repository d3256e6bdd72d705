//! What is written is what is read.

use glam::{IVec3, Vec3};
use vgeo_container::*;

use crate::fixture::{Fixture, STEP, patch};
use crate::oracle;

#[test]
fn tables_and_textures_come_back_under_both_codecs() {
    let fixture = Fixture::new();
    for codec in [Codec::None, Codec::Zstd] {
        let written = fixture.write(codec);
        let (container, tables) = (written.open(), &fixture.tables);
        let bytes = written.bytes.len() as u64;
        let summary = Summary {
            instances: 1,
            bytes,
            pages: 3,
            clusters: 7,
            groups: 4,
            textures: 1,
            texture_bytes: 128,
            ..tables.summary.clone()
        };
        assert_eq!(container.summary(), &summary);
        assert_eq!(container.meshes(), tables.meshes);
        assert_eq!(container.placements(), tables.placements);
        assert_eq!(container.materials(), tables.materials);
        assert_eq!(container.nodes(), tables.nodes);
        assert_eq!(container.textures(), [TextureInfo { width: 8, height: 2, mips: 4 }]);
        assert_eq!((0..4).map(|mip| container.read_mip(0, mip).unwrap()).collect::<Vec<_>>(), fixture.mips);
        assert_eq!(container.children(PageId(0)), [PageId(1), PageId(2)]);
        assert_eq!(container.parents(PageId(2)), [PageId(0)]);
        assert_eq!(written.open().validate().unwrap(), []);
    }
}

/// A cluster of any shape: a sheet with faults in it, or a tangle, at any scale and with any of the attributes.
fn any_cluster(random: &mut fastrand::Rng) -> Geometry {
    let mut cluster = patch(0, random.u8(1..=8), 40, random);
    let vertices = cluster.positions.len() as u8;
    random.shuffle(&mut cluster.triangles);
    let faults = [0.0, 0.1, 1.0][random.usize(..3)];
    for triangle in &mut cluster.triangles {
        triangle.rotate_left(random.usize(..3));
        if random.f32() < faults {
            triangle[random.usize(..3)] = random.u8(..vertices);
        }
    }
    if random.bool() {
        let (reach, uv_reach) = (1 << random.u32(..24), 10f32.powi(random.i32(-3..12)));
        cluster.positions.fill_with(|| [(); 3].map(|()| random.i32(-reach..reach)));
        cluster.normals.fill_with(|| Vec3::from([(); 3].map(|()| random.f32() - 0.5)).normalize().into());
        cluster.uvs[1].fill_with(|| [(); 2].map(|()| (random.f32() - 0.5) * uv_reach));
        cluster.colours.fill_with(|| [(); 4].map(|()| random.u8(..)));
    }
    let mut kept = || if random.bool() { usize::MAX } else { 0 };
    cluster.normals.truncate(kept());
    cluster.uvs[0].truncate(kept());
    cluster.uvs[1].truncate(kept());
    cluster.colours.truncate(kept());
    cluster
}

fn is_corner(source: &Geometry, vertex: u8, read: &oracle::Corner) -> bool {
    let vertex = usize::from(vertex);
    let uv_near = |set: usize| {
        let largest = source.uvs[set].as_flattened().iter().fold(0.0, |largest: f32, v| largest.max(v.abs()));
        let allowed = (source.uv_step / 2.0).max(largest / 4e6);
        match (source.uvs[set].get(vertex), read.uvs[set]) {
            (Some(a), Some(b)) => (a[0] - b[0]).abs().max((a[1] - b[1]).abs()) <= allowed,
            (a, b) => a.is_none() && b.is_none(),
        }
    };
    let normal_near = match (source.normals.get(vertex), read.normal) {
        (Some(&a), Some(b)) => Vec3::from(a).distance(b.into()) < 0.25f32.to_radians(),
        (a, b) => a.is_none() && b.is_none(),
    };
    let position = IVec3::from(source.positions[vertex]).as_vec3() * STEP;
    position == read.position.into()
        && normal_near
        && uv_near(0)
        && uv_near(1)
        && source.colours.get(vertex) == read.colour.as_ref()
}

/// Whether `read` is the source's triangles, each once and with its winding, in any order.
fn is_same_surface(source: &Geometry, mut read: Vec<[oracle::Corner; 3]>) -> bool {
    let found = source.triangles.iter().all(|triangle| {
        let same =
            |other: &[_; 3]| (0..3).any(|turn| (0..3).all(|i| is_corner(source, triangle[i], &other[(i + turn) % 3])));
        read.iter().position(same).map(|at| read.swap_remove(at)).is_some()
    });
    found && read.is_empty()
}

#[test]
fn any_cluster_keeps_its_triangles_and_both_codecs_give_the_same_page() {
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..25 {
        let leaves = [(); 2].map(|()| (0..16).map(|_| any_cluster(random)).collect::<Vec<_>>());
        let fixture = Fixture::with_leaves(leaves.clone());
        let [plain, packed] = [Codec::None, Codec::Zstd].map(|codec| fixture.write(codec).open());
        for (id, leaves) in (1..).map(PageId).zip(leaves) {
            let page = packed.read_page(id).unwrap();
            assert!(packed.entry(id).fetch_size < packed.entry(id).decoded_size, "the page was stored plain");
            assert_eq!(page.bytes(), plain.read_page(id).unwrap().bytes());
            for (index, leaf) in leaves.iter().enumerate() {
                let read = oracle::triangles(page.bytes(), index).unwrap();
                assert!(is_same_surface(leaf, read.clone()), "{leaf:?}");
                assert!(is_same_surface(&page.geometry(index), read));
            }
        }
        // The fixture's spheres do not fit these leaves, but what packing works out must hold.
        let defects = packed.validate().unwrap();
        assert!(defects.iter().all(|defect| defect.rule == "sphere"), "{defects:?}");
    }
}

#[test]
fn a_flipped_triangle_is_not_the_same_surface() {
    let mut leaf = patch(0, 3, 40, &mut fastrand::Rng::with_seed(2));
    let container = Fixture::with_leaves([vec![leaf.clone()], vec![leaf.clone()]]).write(Codec::None).open();
    let read = oracle::triangles(container.read_page(PageId(1)).unwrap().bytes(), 0).unwrap();
    assert!(is_same_surface(&leaf, read.clone()));
    leaf.triangles[4].swap(0, 1);
    assert!(!is_same_surface(&leaf, read));
}

#[test]
fn a_cluster_of_the_most_vertices_and_triangles_survives() {
    let positions = (0..255).map(|vertex| [vertex, vertex * vertex % 97, vertex % 3]).collect();
    let triangles = (0..128).map(|triangle| [0, 1, 2].map(|corner| ((3 * triangle + corner) % 255) as u8)).collect();
    let soup = Geometry { step: STEP, positions, triangles, ..Geometry::default() };
    let container = Fixture::with_leaves([vec![soup.clone()], vec![soup.clone()]]).write(Codec::Zstd).open();
    let page = container.read_page(PageId(1)).unwrap();
    assert_eq!(page.clusters()[0].vertex_count, 255);
    assert!(is_same_surface(&soup, oracle::triangles(page.bytes(), 0).unwrap()));
}

#[test]
fn a_smooth_sheet_is_stored_in_under_a_quarter_of_its_packed_size() {
    let random = &mut fastrand::Rng::with_seed(3);
    let leaves = [(); 2].map(|()| (0..30).map(|index| patch(index, 8, 40, random)).collect());
    let container = Fixture::with_leaves(leaves).write(Codec::Zstd).open();
    let entry = container.entry(PageId(1));
    assert!(entry.fetch_size * 4 < entry.decoded_size, "{entry:?}");
}

#[test]
fn a_flat_sheet_has_a_narrow_cone_and_short_edges() {
    let mut sheet = patch(0, 8, 40, &mut fastrand::Rng::with_seed(4));
    sheet.positions.iter_mut().for_each(|position| position[2] = 0);
    let record = PackedCluster::new(&sheet).record;
    assert_eq!(record.normal_cone, [0, 0, 127, 1]);
    // A quad's diagonal is 2^(-12 / 4) of the sheet's.
    assert_eq!(record.encoding_flags >> encoding::LONGEST_EDGE_SHIFT & 31, 12);
}

#[test]
fn an_unfinished_or_refused_container_leaves_the_old_one_and_nothing_else() {
    let mut fixture = Fixture::new();
    let written = fixture.write(Codec::Zstd);
    let untouched = || {
        assert_eq!(std::fs::read_dir(written.folder.path()).unwrap().count(), 1);
        assert_eq!(std::fs::read(&written.path).unwrap(), written.bytes);
    };
    let mut writer = Writer::create(&written.path, Codec::None).unwrap();
    let _scratch = writer.scratch_file().unwrap();
    writer.add_pages(&fixture.pages).unwrap();
    // This is all that a process killed now would leave.
    untouched();
    drop(writer);
    untouched();
    fixture.tables.placements[0].mesh = 9;
    let error = fixture.write_to(&written.path, Codec::None).unwrap_err().to_string();
    assert!(error.contains("model.vgeo") && error.contains("placement 0"), "{error}");
    untouched();
}

#[test]
fn an_output_that_cannot_be_written_is_refused_at_the_start() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().to_owned(), folder.path().join("absent/model.vgeo")] {
        let error = Writer::create(&path, Codec::Zstd).err().unwrap().to_string();
        assert!(error.starts_with(&format!("{}: the file cannot be written", path.display())), "{error}");
    }
}
