//! A sink that keeps everything and holds readers to their side of the contract, and a folder of test files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use glam::DVec3;
use tempfile::TempDir;
use vgeo_import::{ImportError, MeshSink, Model, Smoothing, Vertices};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub position: [f64; 3],
    pub normal: Option<[f32; 3]>,
    pub uvs: [Option<[f32; 2]>; 2],
    pub colour: Option<[u8; 4]>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Corner>,
    pub triangles: Vec<[u32; 3]>,
    pub materials: Vec<u16>,
    pub smoothings: Vec<Smoothing>,
}

#[derive(Default)]
pub struct Keeper {
    pub meshes: Vec<Mesh>,
    pub largest_batch: usize,
    open: Option<Mesh>,
    smoothing: Option<Smoothing>,
}

impl MeshSink for Keeper {
    fn begin_mesh(&mut self, _: &str) -> io::Result<()> {
        self.smoothing = None;
        assert!(self.open.replace(Mesh::default()).is_none());
        Ok(())
    }

    fn vertices(&mut self, run: Vertices<'_>) -> io::Result<()> {
        let count = run.positions.len();
        let lengths = [run.normals.len(), run.uvs[0].len(), run.uvs[1].len(), run.colours.len()];
        assert!(lengths.iter().all(|&length| length == 0 || length == count));
        self.largest_batch = self.largest_batch.max(count);
        self.open.as_mut().unwrap().vertices.extend((0..count).map(|at| Corner {
            position: run.positions[at],
            normal: run.normals.get(at).copied(),
            uvs: run.uvs.map(|set| set.get(at).copied()),
            colour: run.colours.get(at).copied(),
        }));
        Ok(())
    }

    fn triangles(&mut self, material: u16, triangles: &[[u32; 3]]) -> io::Result<()> {
        let mesh = self.open.as_mut().unwrap();
        assert!(triangles.iter().flatten().all(|&vertex| (vertex as usize) < mesh.vertices.len()));
        self.largest_batch = self.largest_batch.max(triangles.len());
        mesh.triangles.extend(triangles);
        mesh.materials.resize(mesh.triangles.len(), material);
        mesh.smoothings.resize(mesh.triangles.len(), self.smoothing.unwrap_or(Smoothing::Group(0)));
        Ok(())
    }

    fn smoothing(&mut self, smoothing: Smoothing) {
        self.smoothing = Some(smoothing);
    }

    fn position(&mut self, vertex: u32) -> io::Result<[f64; 3]> {
        Ok(self.open.as_ref().unwrap().vertices[vertex as usize].position)
    }

    fn end_mesh(&mut self) -> io::Result<()> {
        self.meshes.push(self.open.take().unwrap());
        Ok(())
    }

    fn progress(&mut self, fraction: f32) -> io::Result<()> {
        assert!((0.0..=1.0).contains(&fraction));
        Ok(())
    }
}

#[derive(Debug)]
pub struct Loaded {
    pub model: Model,
    pub meshes: Vec<Mesh>,
    /// Keeps the files of its textures.
    pub folder: Option<Folder>,
}

impl Loaded {
    /// Every placed triangle, in the world.
    pub fn triangles(&self) -> Vec<[DVec3; 3]> {
        let mut triangles = Vec::new();
        for placement in &self.model.placements {
            let mesh = &self.meshes[placement.mesh as usize];
            let place =
                |at: u32| placement.world_from_mesh.transform_point3(mesh.vertices[at as usize].position.into());
            triangles.extend(mesh.triangles.iter().map(|triangle| triangle.map(place)));
        }
        triangles
    }

    pub fn bounds(&self) -> [[f64; 3]; 2] {
        let points = self.triangles().into_flattened();
        [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap().to_array())
    }

    pub fn area(&self) -> f64 {
        self.triangles().iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
    }

    /// The area seen from +Z, less that of the triangles that face away.
    pub fn area_facing_z(&self) -> f64 {
        self.triangles().iter().map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).sum()
    }

    pub fn corners(&self, triangle: usize) -> [Corner; 3] {
        self.meshes[0].triangles[triangle].map(|vertex| self.meshes[0].vertices[vertex as usize])
    }

    /// The finest mip of one of a material's textures.
    pub fn texels(&self, material: usize, slot: usize) -> Vec<[u8; 4]> {
        let used = self.model.materials[material].textures[slot].expect("the material has that texture");
        decoded(&self.model.textures[used.texture as usize]).unwrap()
    }

    pub fn warns(&self, words: &str) -> bool {
        self.model.warnings.iter().any(|warning| warning.contains(words))
    }
}

/// Its texels, row by row.
pub fn decoded(texture: &vgeo_import::Texture) -> Result<Vec<[u8; 4]>, ImportError> {
    let (mut texels, mut count) = (Vec::new(), 0);
    texture.read_rows(&Default::default(), &mut |[width, height], rows| {
        count = width * height;
        texels.extend_from_slice(rows);
        true
    })?;
    assert_eq!(texels.len() as u32, count);
    Ok(texels)
}

pub fn load(path: &Path) -> Result<Loaded, ImportError> {
    let mut keeper = Keeper::default();
    let model = vgeo_import::read(path, &mut keeper)?;
    assert!(keeper.open.is_none());
    let mut is_placed = vec![false; keeper.meshes.len()];
    model.placements.iter().for_each(|placement| is_placed[placement.mesh as usize] = true);
    assert!(is_placed.iter().all(|&placed| placed));
    assert!(keeper.meshes.iter().flat_map(|mesh| &mesh.materials).all(|&at| usize::from(at) < model.materials.len()));
    let mut uses = model.materials.iter().flat_map(|material| material.textures).flatten();
    assert!(uses.all(|used| (used.texture as usize) < model.textures.len()));
    Ok(Loaded { model, meshes: keeper.meshes, folder: None })
}

#[derive(Debug)]
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Loaded {
        load(&self.write(name, bytes)).unwrap_or_else(|error| panic!("{error}"))
    }
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Loaded {
    Folder::new().load(name, bytes)
}

/// Asserts that a file is refused in one line, which names it and has each of `words`.
#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &[&str]) {
    let message = load(&Folder::new().write(name, bytes)).expect_err("the file must be refused").to_string();
    assert!(message.contains(name) && !message.contains('\n'), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message} lacks one of {words:?}");
}

/// A clean text file, as other programs and people would have saved it.
pub fn respellings(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n\t"),
        text.replace(' ', "\t  "),
        text.to_uppercase(),
        text.trim_end().to_owned(),
        format!("\u{feff}{text}"),
        format!("\n\n{text}"),
    ];
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

pub fn png(width: u32, height: u32, mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut encoded = io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(width, height, |x, y| texel(x, y).into());
    image.write_to(&mut encoded, image::ImageFormat::Png).unwrap();
    encoded.into_inner()
}
