//! Hands finished textures to the container, and to the journal if there is one.

use vgeo_container::{TextureInfo, Writer};

use super::tiles::Tiled;
use crate::error::Result;
use crate::journal::Journal;
use crate::log::Log;
use crate::store::{put_array, take_array};

/// What later stages need of each texture.
#[derive(Default)]
pub(crate) struct Added {
    /// Its longer side.
    pub sides: Vec<u32>,
    /// Its mean texel.
    pub means: Vec<[u8; 4]>,
    /// Whether any came from an earlier build.
    pub is_resumed: bool,
}

impl Added {
    /// Notes a texture and starts it in the container. Its tiles come next.
    pub fn begin(&mut self, writer: &mut Writer, info: TextureInfo, mean: [u8; 4]) {
        writer.add_texture(info, mean);
        self.sides.push(info.width.max(info.height));
        self.means.push(mean);
    }
}

/// In the log, a texture is a record of its size, mean and failure, and then one for each tile.
pub(crate) struct Sink<'a> {
    writer: &'a mut Writer,
    log: Option<Log>,
    added: Added,
    /// For each texture, why its image could not be decoded, or nothing.
    failures: Vec<String>,
}

impl<'a> Sink<'a> {
    /// Starts with the textures that an earlier build finished.
    pub fn new(writer: &'a mut Writer, journal: Option<&Journal>) -> Result<Self> {
        let mut sink = Self { writer, log: None, added: Added::default(), failures: Vec::new() };
        let Some(mut log) = journal.map(|journal| journal.log("textures")).transpose()? else { return Ok(sink) };
        while let Some((start, record)) = log.next()? {
            let rest = &mut &record[..];
            let (info, mean): (TextureInfo, _) = (take_array(rest)[0], take_array(rest)[0]);
            let mut tiles = Vec::new();
            while tiles.len() < info.tiles(0).end as usize
                && let Some((start, frame)) = log.next()?
            {
                tiles.push((start, frame.len()));
            }
            if tiles.len() < info.tiles(0).end as usize {
                log.unread(start);
                break;
            }
            sink.begin(info, mean, &String::from_utf8_lossy(rest));
            for (start, length) in tiles {
                sink.writer.add_tile(&log.read(start, length)?)?;
            }
            sink.added.is_resumed = true;
        }
        Ok(Self { log: Some(log), ..sink })
    }

    /// How many textures it has had.
    pub fn count(&self) -> usize {
        self.failures.len()
    }

    /// The textures whose images could not be decoded, and why.
    pub fn failures(&self) -> impl Iterator<Item = (u32, &str)> {
        (0..).zip(self.failures.iter().map(String::as_str)).filter(|(_, why)| !why.is_empty())
    }

    pub(super) fn add(&mut self, mut tiled: Tiled, failure: &str) -> Result<()> {
        self.begin(tiled.info, tiled.mean, failure);
        let mut record = Vec::new();
        put_array(&mut record, &[tiled.info]);
        put_array(&mut record, &[tiled.mean]);
        record.extend_from_slice(failure.as_bytes());
        let mut keep = |record: &[u8]| self.log.as_mut().map(|log| log.append(record)).transpose();
        keep(&record)?;
        tiled.each_frame(|frame| {
            keep(frame)?;
            Ok(self.writer.add_tile(frame)?)
        })
    }

    pub fn finish(self) -> Added {
        self.added
    }

    fn begin(&mut self, info: TextureInfo, mean: [u8; 4], failure: &str) {
        self.added.begin(self.writer, info, mean);
        self.failures.push(failure.into());
    }
}
